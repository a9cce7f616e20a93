"""Group chats and their messages."""

import pytest
from support.meeting import people
from support.worlds import Account

OWNER, ADMIN, MEMBER, OUTSIDER = people(4, "active")
[LEAVER] = people(1, "left")


class Chat:
    """A new chat with one person in each role."""

    def __init__(self):
        self.account = Account("meeting", OWNER)
        self.id = self.account.call("create_chat", name="Zebra plans", member_ids=[ADMIN, MEMBER, OWNER])[
            "chat_id"
        ]
        self.call(OWNER, "set_chat_role", employee_id=ADMIN, role="admin")

    def by(self, user):
        self.account.world.user = user
        return self.account

    def call(self, user, tool, **arguments):
        return self.by(user).call(tool, chat_id=self.id, **arguments)

    def refused(self, user, message, tool, **arguments):
        self.by(user).refused(message, tool, chat_id=self.id, **arguments)

    def roles(self):
        return {one["employee_id"]: one["role"] for one in self.call(OWNER, "list_chat_members")["items"]}


@pytest.fixture
def chat():
    return Chat()


def test_a_new_chat_is_seen_by_its_members_alone(chat):
    assert chat.roles() == {OWNER: "owner", ADMIN: "admin", MEMBER: "member"}
    assert [one["my_role"] for one in chat.by(MEMBER).pages("list_chats", name="ZEBRA")] == ["member"]
    assert chat.by(OUTSIDER).pages("list_chats", name="zebra") == []
    chat.refused(OUTSIDER, "You are not in", "list_chat_members")
    chat.refused(OUTSIDER, "You are not in", "list_messages")
    chat.refused(OUTSIDER, "You are not in", "post_message", text="Hello")
    chat.by(OWNER).refused("cannot be empty", "create_chat", name="")


def test_admins_add_current_employees_all_or_nothing(chat):
    chat.refused(MEMBER, "must be admin or owner", "add_chat_members", employee_ids=[OUTSIDER])
    chat.refused(ADMIN, "has left", "add_chat_members", employee_ids=[OUTSIDER, LEAVER])
    chat.refused(ADMIN, "Already in", "add_chat_members", employee_ids=[OUTSIDER, MEMBER])
    assert chat.call(ADMIN, "add_chat_members", employee_ids=[OUTSIDER, OUTSIDER])["added"] == 1


def test_people_remove_those_below_them_or_leave(chat):
    chat.refused(MEMBER, "must be owner", "remove_chat_member", employee_id=ADMIN)
    chat.refused(ADMIN, "must be owner", "remove_chat_member", employee_id=OWNER)
    chat.refused(OWNER, "owner cannot leave", "remove_chat_member", employee_id=OWNER)
    chat.call(ADMIN, "remove_chat_member", employee_id=MEMBER)
    chat.call(ADMIN, "remove_chat_member", employee_id=ADMIN)
    assert chat.roles() == {OWNER: "owner"}


def test_giving_a_chat_away_leaves_the_old_owner_an_admin(chat):
    chat.refused(OWNER, "make someone else", "set_chat_role", employee_id=OWNER, role="member")
    chat.refused(OWNER, "is not in", "set_chat_role", employee_id=OUTSIDER, role="admin")
    chat.refused(ADMIN, "must be owner", "set_chat_role", employee_id=MEMBER, role="admin")
    chat.call(OWNER, "set_chat_role", employee_id=MEMBER, role="owner")
    assert chat.roles() == {OWNER: "admin", ADMIN: "admin", MEMBER: "owner"}


def test_an_archived_chat_is_read_only_until_restored(chat):
    chat.refused(ADMIN, "must be owner", "update_chat", archived=True)
    chat.call(OWNER, "update_chat", archived=True)
    chat.refused(OWNER, "is archived", "post_message", text="Hello")
    chat.refused(OWNER, "is archived", "update_chat", name="Other")
    chat.refused(MEMBER, "is archived", "mute_chat")
    assert chat.call(OWNER, "update_chat", archived=False, name="Other")["name"] == "Other"


def test_muting_is_personal(chat):
    chat.call(MEMBER, "mute_chat")
    assert [chat.by(user).pages("list_chats", name="zebra")[0]["muted"] for user in (MEMBER, OWNER)] == [
        True,
        False,
    ]


def test_admins_pin_messages_and_senders_delete_them(chat):
    chat.call(OWNER, "post_message", text="First")
    message = chat.call(MEMBER, "post_message", text="Second")["message_id"]
    chat.by(MEMBER).refused("must be admin", "pin_message", message_id=message)
    chat.by(ADMIN).call("pin_message", message_id=message)
    assert [one["text"] for one in chat.call(OWNER, "list_messages", pinned=True)["items"]] == ["Second"]
    today = {"first_day": "2026-06-15", "last_day": "2026-06-15"}
    assert [one["text"] for one in chat.call(OWNER, "list_messages", **today)["items"]] == ["Second", "First"]
    chat.by(OWNER).refused("Someone else sent", "delete_message", message_id=message)
    chat.by(MEMBER).call("delete_message", message_id=message)
    assert chat.call(OWNER, "list_messages")["total"] == 1


def test_deleting_a_chat_takes_its_members_and_messages(chat):
    chat.call(MEMBER, "post_message", text="Hello")
    chat.refused(ADMIN, "must be owner", "delete_chat")
    chat.call(OWNER, "delete_chat")
    assert chat.account.change() == []


def test_a_blank_topic_is_no_topic_and_a_huge_one_is_refused(chat):
    before = chat.account.change()
    chat.call(OWNER, "update_chat", topic=" ")
    assert chat.account.change() == before
    assert chat.call(OWNER, "update_chat", topic=" Stripes ")["topic"] == "Stripes"
    assert chat.call(OWNER, "update_chat", topic="")["topic"] is None
    chat.refused(OWNER, "longer than 2000", "update_chat", topic="x" * 2001)
