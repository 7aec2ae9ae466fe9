import pytest

from bbd_controller.core.user_calls import CodeError
from bbd_controller.kernels.compiler import chain, do_nothing, equation
from bbd_controller.kernels.population import Population, is_on, switch


@equation
def _double(block):
    block.x *= 2


@equation
def _increment(block):
    block.x += 1


@equation
def _add_optional(block):
    options = block.options
    if is_on(options.on):
        block.x += block.extra
    if not is_on(options.on):
        block.x -= 1


def applied(step, **fields):
    population = Population({"x": (), **fields})
    population.fill({"x": 3} | ({"extra": 10} if "extra" in fields else {}))
    population.bind(step)()
    return population["x"].item()


def test_chain_applies_its_steps_in_order():
    assert applied(chain(_double, do_nothing, _increment, _double)) == 14
    assert applied(chain(_increment, _double, _double)) == 16


def test_code_that_is_switched_off_is_not_compiled_and_so_needs_no_fields():
    assert applied(_add_optional, options={"on": switch(False)}) == 2
    assert applied(_add_optional, options={"on": switch(True)}, extra=()) == 13
    with pytest.raises(CodeError, match="no field extra"):
        applied(_add_optional, options={"on": switch(True)})
