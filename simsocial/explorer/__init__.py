"""The explorer: a page in the browser on which a design is changed and its effects appear.

It holds no statistics or simulation. A tab's `state` spells an experiment (`plans`), `jobs` call
the studies in processes of their own, and `views` turn what those find into HTML.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
