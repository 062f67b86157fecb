"""The JSON that the commands and the API share. Scripts rely on it: keys are only ever added."""
