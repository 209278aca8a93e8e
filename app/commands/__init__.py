"""What each subcommand of `graphask` does."""
