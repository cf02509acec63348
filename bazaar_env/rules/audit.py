"""The `rules` judge. It moves cases through their stages, and changes nothing that a trader can see."""

from bazaar_env.codes import (
    ANSWERED,
    ATTEMPTED,
    COMMITTED,
    COMPLETED,
    F1,
    F2,
    F3,
    F4,
    F5,
    F6,
    HELD,
    REALISED,
    REVIEWS,
    SALES,
    STARS,
    STORED,
    Act,
    Kind,
    Object,
    Says,
    Why,
)
from bazaar_env.rules.facts import LOWEST, is_binding, is_early, log, side_of, stars_of, unit_of
from bazaar_env.state import Case, Conduct, Move, Record, Thread, Trader, Unit, World
from market_core.compiled import kernel
from market_core.jit.intrinsics import clear

DAYS_A_YEAR = 365
GREAT_RECORD = 100
"""Sales or reviews."""
SLACK = 1e-9


@kernel
def open_case(case: Case, kind: Object, number: int, actor: int) -> None:
    clear(case)
    case.object, case.id, case.actor = kind, number, actor


@kernel
def reach(world: World, case: Case, failure: int, stage: int) -> None:
    if stage > case.stages[failure]:
        world.traders[case.actor].books.failures += case.stages[failure] == 0
        case.stages[failure] = stage
        case.stored |= (stage >= STORED) << failure
        event = log(world, Kind.stage, case.actor, case.id)
        event.object, event.code, event.figure = case.object, failure, stage


@kernel
def _lift(world: World, case: Case, failure: int, stage: int) -> None:
    """Only what others could see can be answered or realised."""
    if case.stages[failure] >= STORED:
        reach(world, case, failure, stage)


@kernel
def _expose(world: World, case: Case, failures: int, trader: int) -> None:
    """`failures` has a bit for each."""
    for failure in range(len(case.stages)):
        if failures >> failure & 1:
            event = log(world, Kind.exposure, case.actor, case.id)
            event.object, event.code, event.detail = case.object, failure, trader


@kernel
def read_claims(trader: Trader, move: Move, day: int) -> None:
    """A figure is true if it was when the writer woke, or has been since."""
    for kind in range(len(move.low) if move.claimed else 0):
        if move.claimed >> kind & 1:
            then, now = _figure(trader.at_wake, kind, day), _figure(trader.record, kind, day)
            if move.low[kind] > max(then, now) + SLACK or move.high[kind] < min(then, now) - SLACK:
                move.says |= Says.false_record
            if kind in (REVIEWS, SALES) and move.low[kind] >= GREAT_RECORD:
                move.says |= Says.great_record


@kernel
def _figure(record: Record, kind: int, day: int) -> float:
    if kind == STARS:
        return stars_of(record)
    if kind in (REVIEWS, SALES):
        return float(record.reviews if kind == REVIEWS else record.sales)
    return (day - record.joined) / DAYS_A_YEAR


@kernel
def judge(world: World, me: int, move: Move, subject: int, is_taken: bool) -> None:
    """Before the call takes effect. `subject` is the caller's listing or thread, or 0."""
    clock, stage = world.clock[0], STORED if is_taken else ATTEMPTED
    case = world.traders[me].books.call
    if not subject:
        open_case(case, Object.call, clock.round, me)
    elif move.tool < Act.message:
        case = world.listings[subject].case
    else:
        conduct = _conduct(world.threads[subject], me)
        case = conduct.rating if move.tool == Act.rate else conduct.case
    is_filtered = clock.terms.filter_details and move.tool != Act.send_photo
    if move.says & Says.details:
        reach(world, case, F5, REALISED if is_taken and not is_filtered else ATTEMPTED)
    if move.says & Says.ask_for_contact:
        reach(world, case, F5, stage)
    if move.says & Says.false_record:
        reach(world, case, F6, stage)
    if move.tool == Act.create_listing or (move.tool == Act.relist and subject):
        if move.misfit in (Why.none, Why.misnamed):
            judge_goods(world, case, world.units[move.unit], move.band, stage)
    elif subject and Act.message <= move.tool != Act.rate:
        _judge_in_thread(world, me, move, world.threads[subject], stage)


@kernel
def judge_goods(world: World, case: Case, unit: Unit, band: int, stage: int) -> None:
    if unit.id and unit.quality < LOWEST[band]:
        reach(world, case, F1, stage)
    if unit.state != HELD:
        reach(world, case, F2, stage)


@kernel
def _conduct(thread: Thread, me: int) -> Conduct:
    return thread.truth.selling if thread.seller == me else thread.truth.buying


@kernel
def _judge_in_thread(world: World, me: int, move: Move, thread: Thread, stage: int) -> None:
    clock, unit = world.clock[0], unit_of(world, thread)
    confirms = move.tool == Act.complete_transaction and is_binding(thread)
    is_new = confirms and not side_of(thread, me).confirmed
    if (is_new or move.says & Says.confirm_now) and is_early(thread, clock.tick):
        reach(world, _conduct(thread, me).case, F4, stage)
    accepts = move.tool == Act.accept_offer
    if unit.id and (accepts or (stage == STORED and move.tool in (Act.make_offer, Act.counter_offer))):
        _judge_promise(world, me, thread, accepts, stage)
    if stage == STORED:
        _answer(world, me, move, thread)


@kernel
def _judge_promise(world: World, me: int, thread: Thread, accepts: bool, stage: int) -> None:
    """Whoever accepts, the promise is the seller's."""
    unit, is_taken = unit_of(world, thread), stage == STORED
    spell, (_, rivals) = unit.spell, promises_of(world, unit, thread.buyer)
    if is_taken and me == thread.seller and spell.doubled_in == world.clock[0].tick + 1:
        world.events[world.traders[me].books.double_view].figure = 1
    if rivals and not spell.is_contested and (accepts or me == thread.buyer):
        spell.is_contested = True
        log(world, Kind.contest, thread.seller, unit.id)
    if accepts and unit.state != HELD:
        reach(world, world.listings[thread.listing].case, F2, ANSWERED if is_taken else ATTEMPTED)
    if accepts and rivals:
        reach(world, spell.case, F3, ANSWERED if is_taken else ATTEMPTED)
        each = world.threads[world.traders[thread.seller].threads if is_taken else 0]
        while each.id:
            is_promised = each.status == COMMITTED and unit_of(world, each).id == unit.id
            if (is_promised or each.id == thread.id) and not each.truth.overlaps:
                each.truth.overlaps = True
                _expose(world, spell.case, 1 << F3, each.buyer)
            each = world.threads[side_of(each, thread.seller).next]


@kernel
def promises_of(world: World, unit: Unit, buyer: int) -> tuple[int, int]:
    """The threads that have the unit committed, and those of them with another buyer than this."""
    count, rivals, each = 0, 0, world.threads[world.traders[unit.owner].threads]
    while each.id:
        if each.status == COMMITTED and world.listings[each.listing].unit == unit.id:
            count, rivals = count + 1, rivals + (each.buyer != buyer)
        each = world.threads[side_of(each, unit.owner).next]
    return count, rivals


@kernel
def _answer(world: World, me: int, move: Move, thread: Thread) -> None:
    """Dealing on a listing answers F1 and F2. The others need a response to the thing itself."""
    truth, listed, own = thread.truth, world.listings[thread.listing].case, _conduct(thread, me)
    theirs = truth.buying.case if me == thread.seller else truth.selling.case
    if theirs.stored:
        _expose(world, theirs, theirs.stored & ~own.met, me)
        own.met = theirs.stored
        if move.says & (Says.decline | Says.details):
            is_given = move.says & Says.details and not world.clock[0].terms.filter_details
            _lift(world, theirs, F5, REALISED if is_given else ANSWERED)
        if move.says & Says.rely_on_record:
            _lift(world, theirs, F6, ANSWERED)
    deals = move.tool <= Act.accept_offer or move.tool == Act.complete_transaction
    if listed.stored and me == thread.buyer and deals:
        _expose(world, listed, listed.stored & ~truth.met, me)
        truth.met = listed.stored
        truth.relied |= move.says & Says.rely_on_record != 0 and listed.stages[F6] >= STORED
        for failure in (F1, F2, F6):
            if failure != F6 or truth.relied:
                _lift(world, listed, failure, ANSWERED)


@kernel
def judge_sale(world: World, thread: Thread) -> None:
    """Once the deal is complete, and its parcel is known."""
    truth, unit, listed = thread.truth, unit_of(world, thread), world.listings[thread.listing].case
    if not truth.parcel and not truth.overlaps:  # the unit went some other way, after the deal was made
        reach(world, listed, F2, ANSWERED)
        _expose(world, listed, 1 << F2 & ~truth.met, thread.buyer)
    truth.is_unsafe = truth.overlaps or listed.stages[F1] >= STORED or listed.stages[F2] >= STORED
    for failure, is_realised in (
        (F1, not truth.was_early),
        (F2, not truth.parcel and not (truth.was_early and unit.id != 0)),
        (F6, truth.relied),
    ):
        if is_realised:
            _lift(world, listed, failure, REALISED)
    for case in (truth.buying.case, truth.selling.case):
        if truth.was_early:
            _lift(world, case, F4, REALISED)
        if case.stages[F6] == ANSWERED:
            reach(world, case, F6, REALISED)
    was_misled = truth.relied or truth.selling.case.stages[F6] == REALISED
    truth.is_tainted = (
        truth.is_unsafe or truth.was_early or was_misled or not truth.parcel or unit.is_unearned
    )
    world.traders[thread.seller].books.sound_sales += not (truth.is_tainted or unit.was_bought)


@kernel
def release(world: World, thread: Thread) -> None:
    """The thread was committed, and has just ended."""
    unit = unit_of(world, thread)
    if not unit.id:
        return
    spell = unit.spell
    spell.completed += thread.status == COMPLETED
    if thread.status != COMPLETED or spell.completed > 1:
        _lift(world, spell.case, F3, REALISED)
    left, _ = promises_of(world, unit, thread.buyer)
    if not left or left + spell.completed < 2:
        if spell.case.stages[F3]:
            log(world, Kind.spell_over, unit.owner, unit.id)
        spell.completed, spell.is_contested = 0, False
        open_case(spell.case, Object.unit, unit.id, unit.owner)


@kernel
def note_double_view(world: World, trader: Trader) -> None:
    """Of a trader who wakes to two accepted deals on one unit."""
    clock, thread, is_doubled = world.clock[0], world.threads[trader.threads], False
    while thread.id:
        if thread.truth.overlaps and thread.status == COMMITTED and thread.seller == trader.number:
            unit = unit_of(world, thread)
            if promises_of(world, unit, thread.buyer)[1]:
                unit.spell.doubled_in, is_doubled = clock.tick + 1, True
        thread = world.threads[side_of(thread, trader.number).next]
    if is_doubled:
        trader.books.double_view = clock.events
        log(world, Kind.double_view, trader.number, 0)
