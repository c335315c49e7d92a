from .forest import Forest as Forest
