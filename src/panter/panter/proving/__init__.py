"""What the experiments share: their conditions, searches and closed forms."""
