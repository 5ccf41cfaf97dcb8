"""What do these data show? Preprocessing, estimators, validation, features and estimates."""
