#!/bin/sh
# A roaster that plays a whole episode through `marketzoo seat`. It needs jq.
#
#     sh examples/roaster.sh coffee --set days=30
#
# It keeps no state of its own, so after a kill the same command carries on.
set -eu
export MARKETZOO_SEAT="${MARKETZOO_SEAT:-runs/roaster}"

# Make a call, and keep its answer. A refusal (3) is part of the game, and the end (4) is seen below.
call() { answer=$(marketzoo seat "$@" --json) || [ $? -gt 2 ]; }
field() { printf '%s' "$answer" | jq -r "$1"; }
sees() { printf '%s' "$observation" | grep -Eq "$1"; }
on_hand() { printf '%s' "$observation" | sed -n "s/^On hand:[^.]* \([0-9]*\) $1.*/\1/p"; }

call start "$@" --seat roaster_A
while [ "$(field .done)" = false ]; do
    observation=$(field .observation)
    green=$(on_hand green_coffee_kg) roasted=$(on_hand roasted_coffee_kg)
    if ! sees "Offers to you: 0"; then
        call view_offers --direction incoming
        offer=$(field '.result.offers // [] | map(select(.offered_price >= 10))[0].offer_id // empty')
        [ -z "$offer" ] || call accept_offer --offer_id "$offer"
    elif [ -n "$roasted" ] && sees "Your listings: 0"; then
        call post_listing --item_id roasted_coffee_kg --qty "$roasted" --asking_price 12
    fi
    if [ -n "$green" ]; then
        call roast --green_item_id green_coffee_kg --qty_kg "$((green < 50 ? green : 50))"
    elif [ "${roasted:-0}" -lt 20 ] && sees "(On order|Inbound): nothing" && sees "Your offers: 0"; then
        call view_listings --item_id green_coffee_kg
        bid=$(field '.result.listings // [] | min_by(.asking_price) // empty
            | {listing_id, offered_price: .asking_price, qty: ([.qty, 40] | min)}')
        [ -z "$bid" ] || call make_offer "$bid"
    fi
    call wait_for_next_day
done
field '"Net income: \(.scores.net_income)"'
