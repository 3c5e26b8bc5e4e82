"""What a snapshot says about its models, in the formats of regulators and archives. No Django."""
