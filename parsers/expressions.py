"""Turns a checked subset of Python's syntax into terms. The text is parsed, and never run."""

from __future__ import annotations

import ast
import inspect
import threading
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from gbcore.errors import ExpressionError, suggestion
from gbcore.vm import operations as op

from . import functions
from .conversions import comparable, key_member, named, number, single, truth
from .numbers import with_plain_hex
from .terms import (
    NUMBER,
    TEXT,
    TRUTH,
    Term,
    constant,
    first_items,
    in_numpy,
    item,
    lift,
    listed,
    loop_result,
    loop_variable,
)

LONGEST = 2000
DEEPEST = 60
LARGEST_NUMBER = 1 << 62


_ARITHMETIC: dict[type, int] = {
    ast.Add: op.ADD,
    ast.Sub: op.SUBTRACT,
    ast.Mult: op.MULTIPLY,
    ast.Div: op.DIVIDE,
    ast.FloorDiv: op.FLOOR_DIVIDE,
    ast.Mod: op.MODULO,
    ast.BitAnd: op.AND,
    ast.BitOr: op.OR,
    ast.BitXor: op.XOR,
    ast.LShift: op.SHIFT_LEFT,
    ast.RShift: op.SHIFT_RIGHT,
}
_UNARY: dict[type, tuple[int, int]] = {
    ast.USub: (op.MULTIPLY, -1),
    ast.UAdd: (op.MULTIPLY, 1),
    ast.Invert: (op.XOR, -1),
}
_COMPARISONS: dict[type, int] = {
    ast.Eq: op.EQUAL,
    ast.NotEq: op.NOT_EQUAL,
    ast.Lt: op.LESS,
    ast.LtE: op.AT_MOST,
    ast.Gt: op.LESS,  # of the two the other way round
    ast.GtE: op.AT_MOST,
}
_TOML_CONSTANTS = {"true": True, "false": False}
_PARSING = threading.Lock()  # Python 3.11's `ast.parse` keeps one depth count for all threads


def syntax_tree(text: str) -> ast.expr:
    if len(text) > LONGEST:
        raise ExpressionError(f"an expression has at most {LONGEST:,} characters.")
    try:
        with _PARSING, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python's advice on odd literals is not about packs
            # These brackets let it span lines. None in the text may pair with them.
            tree = ast.parse(f"(\n{with_plain_hex(text)}\n)", mode="eval").body
            if tree.lineno == 1 and not isinstance(tree, ast.Tuple | ast.GeneratorExp):
                raise SyntaxError("unmatched ')'")
            return tree
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        hint = " To compare, write ==." if " = " in text else ""
        reason = getattr(error, "msg", "too deeply nested").split(". ")[0]
        raise ExpressionError(f"`{text.strip():.80}` cannot be read: {reason}.{hint}") from None


def _no_picture(region: str) -> Term:
    raise ExpressionError(f"there is no region {region!r}.")


def compile_expression(
    text: str, look_up: Callable[[str], Term], picture_of: Callable[[str], Term] = _no_picture
) -> Term:
    """`look_up` gives the term for a name, and `picture_of` that for a region's pixels."""
    if not text.strip():
        raise ExpressionError("the expression is empty.")
    return _Compiler(look_up, picture_of).term(syntax_tree(text))


class _Compiler:
    def __init__(self, look_up: Callable[[str], Term], picture_of: Callable[[str], Term]) -> None:
        self._look_up, self._picture_of = look_up, picture_of
        self._variable: dict[str, Term] = {}
        self._depth = 0

    def term(self, node: ast.AST) -> Term:
        handle: Callable[[Any], Term] | None = getattr(self, f"_{type(node).__name__}", None)
        if handle is None:
            raise _not_allowed(node)
        self._depth += 1
        if self._depth > DEEPEST:
            raise ExpressionError("the expression is too deeply nested.")
        found = handle(node)
        self._depth -= 1
        return found

    def _Constant(self, node: ast.Constant) -> Term:
        value = node.value
        is_number = isinstance(value, int | float) and abs(value) < LARGEST_NUMBER
        if not is_number and not isinstance(value, str):
            raise _not_allowed(node)
        return constant(value)

    def _Name(self, node: ast.Name) -> Term:
        if node.id in _TOML_CONSTANTS:
            return constant(_TOML_CONSTANTS[node.id])
        return self._variable.get(node.id) or self._look_up(node.id)

    def _Attribute(self, node: ast.Attribute) -> Term:
        members = self.term(node.value).members
        if node.attr not in members:
            hint = suggestion(node.attr, members)
            raise ExpressionError(f"`{ast.unparse(node.value)}` has no {node.attr!r}. {hint}")
        return members[node.attr]

    def _Subscript(self, node: ast.Subscript) -> Term:
        among = self.term(node.value)
        if not among.shape:
            raise ExpressionError(f"`{ast.unparse(node.value)}` is not a list.")
        if isinstance(node.slice, ast.Slice):
            return self._first(among, node.slice)
        count, index = among.shape[0], single(number(self.term(node.slice)))
        if index.constant is not None and not -count <= index.constant < count:
            raise ExpressionError(f"`{ast.unparse(node)}`: the list has {count} items, from 0.")
        return item(among, index)

    def _first(self, among: Term, part: ast.Slice) -> Term:
        count = getattr(part.upper, "value", None)
        if part.lower or part.step or among.looped or type(count) is not int or count < 1:
            raise ExpressionError("a slice is of a list's first items, as in `party[:3]`.")
        return first_items(among, min(count, among.shape[0]))

    def _List(self, node: ast.List | ast.Tuple) -> Term:
        items = [single(self.term(each)) for each in node.elts]
        if len({each.kind == TEXT for each in items}) != 1:
            raise ExpressionError("a list needs items, and either all are text or none is.")
        kind = items[0].kind if all(each.kind == items[0].kind for each in items) else NUMBER
        return listed(kind, items)

    _Tuple = _List

    def _GeneratorExp(self, node: ast.GeneratorExp | ast.ListComp) -> Term:
        loop = node.generators[0]
        if self._variable or len(node.generators) > 1 or not isinstance(loop.target, ast.Name):
            raise ExpressionError("a loop has one variable, and cannot be inside another.")
        over = self.term(loop.iter)
        if not over.shape:
            raise ExpressionError(f"`{ast.unparse(loop.iter)}` is not a list.")
        self._variable = {loop.target.id: loop_variable(over)}
        conditions = [single(truth(self.term(each))) for each in loop.ifs]
        found = loop_result(self.term(node.elt), over, conditions)
        self._variable = {}
        return found

    _ListComp = _GeneratorExp

    def _UnaryOp(self, node: ast.UnaryOp) -> Term:
        if isinstance(node.op, ast.Not):
            return lift(TRUTH, op.EQUAL, truth(self.term(node.operand)), False)
        operation, by = _UNARY[type(node.op)]
        return lift(NUMBER, operation, number(self.term(node.operand)), by)

    def _BinOp(self, node: ast.BinOp) -> Term:
        if isinstance(node.op, ast.Pow):
            return functions.power(self.term(node.left), self.term(node.right))
        if type(node.op) not in _ARITHMETIC:
            raise _not_allowed(node)
        left, right = self.term(node.left), self.term(node.right)
        if isinstance(node.op, ast.Add) and TEXT in (left.kind, right.kind):
            return lift(TEXT, in_numpy(np.strings.add), *comparable(named(left), named(right)))
        return lift(NUMBER, _ARITHMETIC[type(node.op)], number(left), number(right))

    def _BoolOp(self, node: ast.BoolOp) -> Term:
        terms, is_and = [self.term(each) for each in node.values], isinstance(node.op, ast.And)
        if all(each.kind == NUMBER and not each.labels for each in terms):
            # As in Python, the result is one of the numbers.
            def pick(left: Term, right: Term) -> Term:
                choices = (right, left) if is_and else (left, right)
                return lift(NUMBER, op.SELECT, truth(left), *choices)

            return reduce(pick, terms)
        join = op.AND if is_and else op.OR
        return reduce(partial(lift, TRUTH, join), map(truth, terms))

    def _IfExp(self, node: ast.IfExp) -> Term:
        yes, no = comparable(self.term(node.body), self.term(node.orelse))
        kind = yes.kind if yes.kind == no.kind else NUMBER
        chosen = lift(kind, op.SELECT, truth(self.term(node.test)), yes, no)
        return replace(chosen, labels=yes.labels or no.labels)

    def _Compare(self, node: ast.Compare) -> Term:
        sides = [node.left, *node.comparators]
        tests = map(self._comparison, sides, node.ops, sides[1:])
        return reduce(partial(lift, TRUTH, op.AND), tests)

    def _comparison(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Term:
        if isinstance(operator, ast.In | ast.NotIn):
            found = self._membership(self.term(left), right)
            return found if isinstance(operator, ast.In) else lift(TRUTH, op.EQUAL, found, False)
        if type(operator) not in _COMPARISONS:
            raise ExpressionError("`is` is not allowed. Write == or !=.")
        pair = comparable(self.term(left), self.term(right))
        order = -1 if isinstance(operator, ast.Gt | ast.GtE) else 1
        return lift(TRUTH, _COMPARISONS[type(operator)], *pair[::order])

    def _membership(self, wanted: Term, node: ast.expr) -> Term:
        def equals(other: Term) -> Term:
            return lift(TRUTH, op.EQUAL, *comparable(wanted, other))

        if isinstance(node, ast.List | ast.Tuple | ast.Set) and node.elts:
            tests = (equals(single(self.term(each))) for each in node.elts)
            return reduce(partial(lift, TRUTH, op.OR), tests)
        among = self.term(node)
        if among.shape:
            fixed = comparable(single(wanted), among)[0].constant if among.is_flags else None
            if fixed is not None and len(among.present) == len(among.shape) == 1:
                is_flag = fixed.item() in range(among.shape[0])
                return item(among.present[0], constant(int(fixed))) if is_flag else constant(False)
            single(wanted)
            return functions.any_of(equals(key_member(among)))
        if among.kind != TEXT:
            raise ExpressionError(f"`{ast.unparse(node)}` is neither a list nor text.")
        pair = comparable(among, named(wanted))
        return lift(TRUTH, op.CONTAINS, *pair)

    def _Call(self, node: ast.Call) -> Term:
        if not isinstance(node.func, ast.Name) or any(it.arg != "when" for it in node.keywords):
            raise _not_allowed(node)
        name, known = node.func.id, functions.PURE | functions.REMEMBERING | functions.OF_REGIONS
        if name not in known:
            raise ExpressionError(f"there is no function {name!r}. {suggestion(name, known)}")
        if node.keywords and name != "visits":
            raise ExpressionError("only visits takes `when`.")
        if name in functions.OF_REGIONS:
            if len(node.args) != 1 or not isinstance(region := node.args[0], ast.Name):
                raise ExpressionError(f"{name} takes the name of a region.")
            return known[name](f"(picture({region.id}))", self._picture_of(region.id))
        arguments: list[Any] = [self.term(each) for each in node.args]
        keywords = {str(each.arg): self.term(each.value) for each in node.keywords}
        if name in functions.REMEMBERING:
            if any(each.looped for each in (*arguments, *keywords.values())):
                raise ExpressionError(f"{name} cannot take a loop's variable. Give it the list.")
            arguments.insert(0, f"({', '.join(map(ast.unparse, [*node.args, *node.keywords]))})")
        try:
            inspect.signature(known[name]).bind(*arguments)
        except TypeError:
            raise ExpressionError(f"{name} cannot take {len(node.args)} arguments.") from None
        return known[name](*arguments, **keywords)


def _not_allowed(node: ast.AST) -> ExpressionError:
    return ExpressionError(f"`{ast.unparse(node):.60}` is not allowed in an expression.")
