"""The optional local models. Only `shelf` and `use` can be imported without the `models` extra."""
