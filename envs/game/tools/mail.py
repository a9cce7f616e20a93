"""Letters and the rewards that come with them."""

from ebench.world import Page, Row, ToolError, World, tool

from .rules import check_reachable, credit, fields, newest_first, required_text


def _own_letter(world: World, mail_id: str) -> Row:
    letter = world.get("mail", mail_id)
    if letter["recipient_id"] != world.user:
        raise ToolError(f"{mail_id} is another player's mail.")
    return letter


@tool(writes=False, page_size=10)
def list_mail(world: World) -> Page[Row]:
    """List your mail, newest first. A reward of gold or gems can be claimed up to and including its claim_by day,
    and has expired after that. A letter with no sender_id is from the game."""
    shown = ("mail_id", "sender_id", "subject", "body", "sent_at", "gold", "gems", "claim_by", "claimed")
    letters = newest_first(world.where("mail", recipient_id=world.user), "sent_at")
    return Page(letters, lambda letter: fields(letter, *shown))


@tool(writes=True)
def claim_mail(world: World, mail_id: str) -> Row:
    """Add a letter's gold and gems to your own. The letter stays, marked as claimed."""
    letter = _own_letter(world, mail_id)
    if letter["claim_by"] is None:
        raise ToolError(f"{mail_id} has no reward.")
    if letter["claimed"]:
        raise ToolError(f"{mail_id} has already been claimed.")
    if letter["claim_by"] < world.now.date():
        raise ToolError(f"The reward in {mail_id} expired after {letter['claim_by']}.")
    world.update("mail", letter, claimed=True)
    return {f"your_{kind}": credit(world, world.user, letter[kind], kind) for kind in ("gold", "gems")}


@tool(writes=True)
def delete_mail(world: World, mail_id: str) -> Row:
    """Delete a letter for good. A reward that you have not claimed is lost with it."""
    world.delete("mail", _own_letter(world, mail_id))
    return {"deleted": mail_id}


@tool(writes=True)
def send_mail(world: World, player_id: str, subject: str, body: str) -> Row:
    """Write to a player with an active account, unless either of you has blocked the other."""
    check_reachable(world, player_id)
    text = {"subject": required_text(subject, "subject"), "body": required_text(body, "body")}
    letter = world.insert("mail", recipient_id=player_id, sender_id=world.user, **text, sent_at=world.now)
    return fields(letter, "mail_id")
