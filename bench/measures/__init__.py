"""One module a measure. Each yields rows, and checks that the work was really done."""
