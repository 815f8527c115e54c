"""docs/operators.md says what the code does."""

import re

from operator_cases import GENERATORS
from operator_table import PAGE, TABLE, make_table


def test_every_operator_in_the_list_has_cases():
    source = (PAGE.parents[1] / "src/tarn/base/operator_list.h").read_text()
    listed = {name.upper() for name in re.findall(r"^TARN_OPERATOR\(k(\w+),", source, re.MULTILINE)}
    assert listed == {re.sub("^TFLM|^TFLite|_", "", name).upper() for name, _ in GENERATORS}


def test_the_table_is_up_to_date(tarn):
    assert TABLE.search(PAGE.read_text())[0] == make_table(tarn), "run 'make operator-table'"
