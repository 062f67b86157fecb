"""Run by path, each as a process of its own, whose time and memory are its alone."""
