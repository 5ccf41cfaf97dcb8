"""What the formulas say: moments, normal and exact errors, and the paper's assumptions."""
