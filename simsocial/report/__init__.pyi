from .page import Page as Page
from . import thread_figures as thread_figures
