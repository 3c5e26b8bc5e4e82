"""What a fitted study holds. It predicts without scikit-learn."""
