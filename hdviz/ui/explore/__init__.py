"""The pages that explore a scenario."""
