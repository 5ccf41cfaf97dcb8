"""The whole analysis of one data set, each part worked out once and on demand."""
