from ..scanner import DynamicComparisonType as DynamicComparisonType
from ..scanner import MemoryScanner as MemoryScanner
from ..scanner import ScanMode as ScanMode
from ..scanner import StandardComparisonType as StandardComparisonType
