"""The program that runs on the Pi: blocks, their journal, and the link to the trainer."""
