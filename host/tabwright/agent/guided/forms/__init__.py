"""Forms and clicks: the model chooses values and controls, and the user sees a form before it is sent."""
