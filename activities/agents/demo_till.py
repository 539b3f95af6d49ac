"""What the Demo agent knows how to do in the demo's repository."""

from activities.agents.demo_script import Script, call, report, say

_BUG, _FIX = "total=$((total + price))", "total=$((total + price * quantity))"
_DISCOUNT = """\
#!/bin/sh
# Reads a receipt, and prints what is owed in the sale.
total=$(sh total.sh)
if [ "$total" -ge 100 ]; then
    total=$((total - total / 10))
fi
echo "$total"
"""
_LAST_LINE = 'exit "$failed"'
_DISCOUNT_TEST = """\
if [ "$(echo "cake 20 5" | sh discount.sh)" = 90 ]; then
    echo "ok    five cakes in the sale"
else
    echo "FAIL  five cakes in the sale"
    failed=1
fi
"""
_SALE = "\n## The sale\n\n`discount.sh` adds up a receipt too, and takes 10% off a total of 100 or more.\n"


def work_on_the_till(title: str, files: set[str], output: str) -> Script:
    if "discount.sh" not in title:
        return _count_quantities(output)
    if "README.md" in title:
        return _describe_the_discount(output)
    # The first attempt forgets the test, which gives the lead something to find.
    return _test_the_discount(output) if "discount.sh" in files else _add_the_discount(output)


def _count_quantities(output: str) -> Script:
    if not (yield from _test("Let me see which tests fail.")).failed:
        return say("The tests already pass, so I changed nothing.")
    yield call("The totals are too low. Reading the code.", "read", path="total.sh")
    yield call("It ignores each line's quantity.", "edit", path="total.sh", old=_BUG, new=_FIX)
    if (yield from _test("Running the tests again.")).failed:
        return say("The tests still fail, and my script ends here.")
    summary = "The total now counts quantities, and the tests pass."
    return (yield from report(output, "Count each line's quantity in the total", summary))


def _add_the_discount(output: str) -> Script:
    yield call("The discount can build on total.sh.", "write", path="discount.sh", content=_DISCOUNT)
    return (yield from report(output, "Take 10% off large totals", "Added discount.sh."))


def _test_the_discount(output: str) -> Script:
    if "discount.sh" in (yield call("Let me see what is tested.", "read", path="test.sh")).text:
        return say("The discount is already there and tested, so I changed nothing.")
    yield call("The discount has no test.", "edit", path="test.sh", old=_LAST_LINE, new=_DISCOUNT_TEST + _LAST_LINE)
    return (yield from report(output, "Take 10% off large totals", "Added discount.sh, and a test of it."))


def _describe_the_discount(output: str) -> Script:
    readme = (yield call("Reading what is there.", "read", path="README.md")).text
    if _SALE not in readme:
        yield call("", "write", path="README.md", content=readme + _SALE)
    return (yield from report(output, "Describe the sale's discount", "The README now describes discount.sh."))


def _test(text: str) -> Script:
    result = yield call(text, "shell", command="sh test.sh")
    if result.failed and "Exit status" not in result.text:
        result = yield call("That run was cut off. Tests are safe to repeat.", "shell", command="sh test.sh")
    return result
