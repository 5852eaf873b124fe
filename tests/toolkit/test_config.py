import pytest

from paddlemine.common.errors import InputError
from paddlemine.toolkit.config import find_config, override, read_config


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_users_config_builds_on_a_shipped_one(tmp_path, encoding):
    text = "# 一号皮带的配置\r\n_base_: belt/edge\r\nlr_scheduler: {learning_rate: 1e-3}\r\n"
    (tmp_path / "mine.yml").write_bytes(text.encode(encoding))
    expected = read_config(find_config("belt/edge"))
    expected["lr_scheduler"]["learning_rate"] = 0.001
    assert read_config(tmp_path / "mine.yml") == expected


@pytest.mark.parametrize("name", ["belt/paper", "track/edge", "coalrock/paper"])
def test_bases_merge_as_in_paddleseg(name):
    from paddleseg.cvlibs.config import parse_from_yaml

    assert read_config(find_config(name)) == parse_from_yaml(str(find_config(name)))


@pytest.mark.parametrize("text", ["_base_: a.yml", "a: !!python/object/apply:os.getcwd []", "- 1", "a: [1"])
def test_a_bad_config_is_named(tmp_path, text):
    (tmp_path / "a.yml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=r"a\.yml"):
        read_config(tmp_path / "a.yml")


def test_overrides():
    config = {"a": {"b": [{"c": 1}]}}
    override(config, ["a.b.0.c=1e-3", "d=[x, 煤]", "e=a=b"])
    assert config == {"a": {"b": [{"c": 0.001}]}, "d": ["x", "煤"], "e": "a=b"}
    for bad in ("a.x.c=1", "a.b.3=1", "a.b.0.c.d=1", "a"):
        with pytest.raises(InputError, match=bad):
            override(config, [bad])
