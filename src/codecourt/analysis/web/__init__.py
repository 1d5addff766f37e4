"""The application as its clients see it: endpoints, and what protects each."""
