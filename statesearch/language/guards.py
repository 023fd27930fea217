"""The two rewritings of resolved rules: metered for the Python engine, and lean for the compiler."""

import ast

from statesearch.language.goal_distance import GAP
from statesearch.language.limits import MAX_ITEMS, MAX_STEPS, NODES_A_STEP
from statesearch.language.names import BOARD_PREFIX, HELPER_PREFIX
from statesearch.language.ordering import IN_ORDER
from statesearch.language.snippets import Rewriter, placed, spot_of
from statesearch.language.syntax import called_name
from statesearch.language.texts import GROWING_METHODS

_CHECKED_FIRST = {ast.Mult: "times", ast.Pow: "power", ast.LShift: "shift", ast.Mod: "modulo"}
_ALSO_OF_SETS = {ast.BitOr: "|", ast.BitAnd: "&", ast.Sub: "-", ast.BitXor: "^"}
_OWN_METHODS = {
    "range": "span",
    "pow": "power",
    "frozenset": "set_of",
    "str": "text_of",
    IN_ORDER: "in_order",
}
_READING = ("float", "int", "list", "max", "min", "sorted", "sum", "tuple", GAP)
_SCANNING = ("all", "any", "enumerate", "next", "reversed", "zip")
_NUMERIC = ("abs", "all", "any", "bool", "float", "int", "len", "ord", "round", "sum")


def _name(name: str, store: bool = False) -> ast.Name:
    return ast.Name(name, ast.Store() if store else ast.Load())


def on_meter(method: str, *arguments: ast.expr, keywords: list[ast.keyword] | None = None) -> ast.Call:
    return ast.Call(ast.Attribute(_name("_meter"), method, ast.Load()), list(arguments), keywords or [])


def steps_for(*nodes: ast.AST) -> int:
    """What one run through this code costs, so that a long loop body is no way round the limit."""
    return 1 + sum(isinstance(part, ast.expr) for node in nodes for part in ast.walk(node)) // NODES_A_STEP


def _step(node: ast.AST) -> ast.expr:
    return placed(on_meter("step", ast.Constant(steps_for(node))), spot_of(node))


def _is_scalar(node: ast.expr) -> bool:
    """Is this surely no list, whatever the names in it hold? A set from an operator is paid for already."""
    match node:
        case ast.Constant(value=value):
            return not isinstance(value, str) or len(value) < 100
        case ast.BinOp(op=ast.Add()):
            return _is_number(node.left) or _is_number(node.right)
        case ast.BinOp(op=op):
            return not isinstance(op, ast.Mult)
    numeric = isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _NUMERIC
    return numeric or isinstance(node, ast.Compare | ast.UnaryOp)


def _is_number(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, int | float) and node.value < 1 << 64


def _copies(target: ast.expr) -> bool:
    """A record copies what is stored in it."""
    return any(isinstance(part, ast.Attribute | ast.Subscript) for part in ast.walk(target))


class Metering(Rewriter):
    """Puts each operation whose cost depends on its operands on the `Meter`."""

    def _read(self, node: ast.expr, method: str = "read") -> ast.expr:
        scalar, spot = _is_scalar(node), spot_of(node)
        metered: ast.expr = self.visit(node)
        return metered if scalar else placed(on_meter(method, metered), spot)

    def _operation(self, left: ast.expr, op: ast.operator, right: ast.expr) -> ast.expr:
        if method := _CHECKED_FIRST.get(type(op)):
            return on_meter(method, left, right)
        plain = ast.BinOp(left, op, right)
        if _is_number(left) or _is_number(right):
            return plain
        if symbol := _ALSO_OF_SETS.get(type(op)):
            return on_meter("combine", left, ast.Constant(symbol), right)
        return on_meter("made", plain) if isinstance(op, ast.Add) else plain

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        return self._operation(self.visit(node.left), node.op, self.visit(node.right))

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        target, value = self.visit(node.target), self.visit(node.value)
        statements: list[ast.stmt] = []
        if isinstance(target, ast.Subscript):  # the list and the index are each worked out once
            statements.append(ast.Assign([_name("_list", store=True)], target.value))
            statements.append(ast.Assign([_name("_index", store=True)], target.slice))
            target = ast.Subscript(_name("_list"), _name("_index"), ast.Store())
        parts = {key: part for key, part in ast.iter_fields(target) if key != "ctx"}
        current = type(target)(**parts, ctx=ast.Load())
        if isinstance(node.op, ast.Mult) or (isinstance(node.op, ast.Add) and not _is_number(value)):
            result: ast.expr = on_meter(
                "times_by" if isinstance(node.op, ast.Mult) else "add_to", current, value
            )
            result = on_meter("read", result) if _copies(target) else result
        else:
            result = self._operation(current, node.op, value)
        return [*statements, ast.Assign([target], result)]

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        node.value = self._read(node.value) if any(map(_copies, node.targets)) else self.visit(node.value)
        node.targets = [self.visit(target) for target in node.targets]
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        operands = [node.left, *node.comparators]
        methods: dict[int, str] = {}
        for at, op in enumerate(node.ops):
            if isinstance(op, ast.In | ast.NotIn):
                methods |= {at: "read", at + 1: "among"}
            elif not (_is_scalar(operands[at]) or _is_scalar(operands[at + 1])):
                methods[at] = "read"  # a comparison costs no more than its smaller side
        node.left, *node.comparators = (
            self._read(operand, methods[at]) if at in methods else self.visit(operand)
            for at, operand in enumerate(operands)
        )
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        node.value = self.visit(node.value)
        if isinstance(node.slice, ast.Slice):
            node.slice = self.visit(node.slice)
            if isinstance(node.ctx, ast.Load):
                return on_meter("made", node)
            node.value = placed(on_meter("made", node.value), spot_of(node))
        else:
            node.slice = self._read(node.slice)  # it may be a mapping's key
        return node

    def _loop(self, node: ast.For | ast.While) -> ast.AST:
        step = _step(node)
        self.generic_visit(node)
        node.body.insert(0, placed(ast.Expr(step), spot_of(node)))
        return node

    visit_For = visit_While = _loop

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp) -> ast.expr:
        step = _step(node)
        self.generic_visit(node)
        for clause in node.generators:
            clause.ifs.insert(0, step)
        return on_meter("made", node) if isinstance(node, ast.ListComp) else node

    visit_ListComp = visit_GeneratorExp = _comprehension

    def visit_DictComp(self, node: ast.DictComp) -> ast.expr:
        pairs = ast.ListComp(ast.Tuple([node.key, node.value], ast.Load()), node.generators)
        return on_meter("mapping", self.visit(placed(pairs, spot_of(node))))

    def visit_Dict(self, node: ast.Dict) -> ast.expr:
        items = zip(filter(None, node.keys), node.values, strict=True)
        pairs: list[ast.expr] = [ast.Tuple([self.visit(k), self.visit(v)], ast.Load()) for k, v in items]
        return on_meter("mapping", ast.List(pairs, ast.Load()))

    def visit_Set(self, node: ast.Set) -> ast.expr:
        return ast.List([self.visit(item) for item in node.elts], ast.Load())  # for `set_of` to check first

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        node.body = placed(ast.BoolOp(ast.And(), [_step(node), self._read(node.body)]), spot_of(node))
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        name, arguments, keywords = called_name(node) or "", node.args, node.keywords
        if isinstance(node.func, ast.Attribute):
            return on_meter("method", node.func.value, ast.Constant(name), *arguments, keywords=keywords)
        if name.startswith(HELPER_PREFIX):
            return ast.Call(node.func, [*arguments[:2], _name("_meter"), *arguments[2:]], [])
        if name in _OWN_METHODS:
            return on_meter(_OWN_METHODS[name], *arguments)
        if name.startswith(BOARD_PREFIX) and name != f"{BOARD_PREFIX}at":
            return on_meter("search", node.func, *arguments)
        if name in _READING or name in _SCANNING:
            return on_meter("call" if name in _READING else "scan", node.func, *arguments, keywords=keywords)
        return node


COUNT_A_ROUND = f"_rounds += 1\nassert _rounds <= {MAX_STEPS}"


class Counting(Rewriter):
    """Guards that compile. Machine code checks its own ints and lists, which leaves loops, sets and text."""

    def _loop(self, node: ast.For | ast.While) -> ast.AST:
        self.generic_visit(node)
        guard = ast.parse(COUNT_A_ROUND).body
        for part in (part for statement in guard for part in ast.walk(statement) if part._attributes):
            vars(part).update(lineno=node.lineno, col_offset=node.col_offset)
        node.body[:0] = guard
        return node

    visit_For = visit_While = _loop

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr in ("items", "keys", "values"):
            return ast.Call(_name("list"), [node], [])  # as `Meter.method` makes them
        if isinstance(node.func, ast.Attribute) and node.func.attr in GROWING_METHODS:
            return ast.Call(_name("_short_text"), [node], [])
        if called_name(node) == "frozenset" and node.args and not isinstance(node.args[0], ast.Set):
            return ast.Call(_name("_small_set"), [node], [])
        if not isinstance(node.func, ast.Name) or node.func.id != "range" or all(map(_is_short, node.args)):
            return node
        ends = [ast.Constant(0), *node.args] if len(node.args) == 1 else node.args
        return ast.Call(_name("_short_range"), [*ends, ast.Constant(1)][:3], [])


def _is_short(end: ast.expr) -> bool:
    literal = isinstance(end, ast.Constant) and isinstance(end.value, int) and end.value <= MAX_ITEMS
    return literal or called_name(end) == "len"
