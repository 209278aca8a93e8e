"""The routes for supervisors. They need no key and no thread, so they answer under any load."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.api.context import Served
from kg.errors import Busy

router = APIRouter(tags=["health"])


class Health(BaseModel):
    status: str = Field(examples=["ready", "alive"])


@router.get("/health")
async def health() -> Health:
    """200 while the server is alive."""
    return Health(status="alive")


@router.get("/ready")
async def ready(service: Served) -> Health:
    """200 once the start-up files are in and the models are loaded, 503 before."""
    if service.models is None:
        raise Busy(
            "The models are loading." if service.files_are_in else "The start-up files are being read."
        )
    return Health(status="ready")
