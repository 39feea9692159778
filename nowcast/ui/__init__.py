"""The player component, page state and shared controls."""
