"""Trajectory files with what spreadsheets and loggers put into them."""

import numpy as np
import pytest

from crowd_addon import api


def read(folder, *lines):
    (folder / "run.csv").write_text("\n".join(lines))
    return api.read_trajectories(folder / "run.csv")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("9:59:59", "10:00:00.5"),
        ("00:59.0", '"01:00,5"'),
        ("2024-05-01 23:59:59", "2024-05-02 00:00:00.500"),
        ("2024-05-01T12:00:00Z", "2024-05-01T14:00:01.5+02:00"),
    ],
)
def test_times_of_day_count_from_the_first(tmp_path, first, second):
    found = read(tmp_path, "id,timestamp,x,y", f"1,{first},0,0", f"1,{second},2,0")
    assert found.times.tolist() == [0, 1.5]


def test_a_time_that_may_be_hours_or_minutes_is_refused(tmp_path):
    with pytest.raises(api.CrowdError, match=r"Line 2.*'9:30' is no usable time"):
        read(tmp_path, "id,time,x,y", "1,9:30,0,0", "1,9:31,2,0")


def test_a_remark_may_have_line_breaks_and_inch_marks(tmp_path):
    rows = ["id,note,time,x,y", '1,"stops,', '# says ""hi""', '",0,0,0', '1,70" tall,1,1,0']
    assert read(tmp_path, *rows, "1,,2,3,0").positions[:, 0].tolist() == [0, 1, 3]
    with pytest.raises(api.CrowdError, match=r"Line 6.*not closed"):
        read(tmp_path, *rows, '1,"oops,2,3,0', "1,,3,4,0")


def test_thousands_of_millimeters_are_not_taken_for_decimals(tmp_path):
    rows = ['1,0,"1,120",950', '1,1,"2,400",950']
    with pytest.raises(api.CrowdError, match="'1,120' may part thousands"):
        read(tmp_path, "id,time,x (mm),y (mm)", *rows)
    assert np.allclose(read(tmp_path, "id,time,x (m),y (m)", *rows).positions[:, 0], (1.12, 2.4))
    sure = read(tmp_path, "id,time,x (mm),y (mm)", *rows, '1,2,"2400,5",950')
    assert np.isclose(sure.positions[-1, 0], 2.4005)
