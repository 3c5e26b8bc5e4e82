import pytest
from defusedxml.ElementTree import fromstring

from curation.chemistry.drawing import draw
from curation.chemistry.structures import StructureError


def test_a_drawing_is_svg_with_no_style_and_none_of_the_input_text():
    svg = draw("CCO |$<b>;;$| <script>", highlight=[2, 99])
    assert fromstring(svg).tag.endswith("svg")
    assert svg.count("<ellipse") == 1
    assert not any(text in svg for text in ("style=", "<b>", "script"))


def test_what_is_no_structure_is_refused():
    with pytest.raises(StructureError):
        draw("C(")
