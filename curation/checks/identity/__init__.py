"""The rules that settle which compound a solute is: its stereo, its twins and its name."""
