"""Classification rules. Each score is written once and serves data and simulation alike."""
