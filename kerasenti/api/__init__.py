"""What each command does, for Python. These modules join the layers below them."""
