from graphlib import TopologicalSorter

import pytest


def test_no_files_import_each_other_in_a_circle():
    """Imports inside functions count, and so do those for types. The top level only names things, on first use."""
    graph = pytest.importorskip("grimp").build_graph("ghirbal", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules - {"ghirbal"}}
    assert len(list(TopologicalSorter(imports).static_order())) > 300
