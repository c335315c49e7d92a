from .columns import Column as Column
from .columns import parse_names as parse_names
from .files import contents as contents
from .identifiers import number_ids as number_ids
from .reading import Table as Table
from .reading import headers as headers
from .reading import read as read
from .writing import write_csv as write_csv
