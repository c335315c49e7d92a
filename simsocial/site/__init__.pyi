from .agents import User as User
from .model import Site as Site
from .model import simulate as simulate
from .run import Run as Run
from .stories import Story as Story
from .stories import StoryList as StoryList
