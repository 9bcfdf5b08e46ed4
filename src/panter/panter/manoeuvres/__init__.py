"""What the experiments share: their conditions, drives, searches and the judge."""
