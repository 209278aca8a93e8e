"""`python -m app` is the `graphask` command."""

from app.cli import main

if __name__ == "__main__":
    main()
