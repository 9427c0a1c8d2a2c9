"""The speciated GA of Kim, Yoo and Cho."""
