from .leakage import Leak as Leak
from .leakage import Leaks as Leaks
from .leakage import leaks as leaks
