"""What a name means: its spellings, the shorthand of the field, common names, and what is no single compound."""
