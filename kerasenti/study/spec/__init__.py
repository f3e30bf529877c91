"""What a study is: its file, its design and its claims."""
