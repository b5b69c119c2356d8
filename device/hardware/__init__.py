"""The lamp and the inputs, on gpiozero."""
