"""Other systems' interfaces, a folder for each. They translate, and hold no rules."""
