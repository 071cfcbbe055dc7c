"""Every env as text, in the form that BrowserGym gives a language model."""
