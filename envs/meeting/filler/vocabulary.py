"""The words that a company's records are made of."""

# Division, then group, then its teams.
ORGANISATION = {
    "Engineering": {
        "Platform": ["Compute", "Storage", "Networking"],
        "Applications": ["Web App", "Mobile App", "Desktop App"],
        "Data": ["Data Pipelines", "Analytics", "Forecasting"],
    },
    "Product": {
        "Design": ["Interaction Design", "Brand Design", "User Research"],
        "Core Product": ["Checkout", "Search", "Accounts"],
        "New Ventures": ["Marketplace", "Subscriptions", "Prototyping"],
    },
    "Commercial": {
        "Sales": ["Enterprise Sales", "Inside Sales", "Partner Sales"],
        "Marketing": ["Campaigns", "Content", "Events"],
        "Customer Care": ["Support", "Onboarding", "Renewals"],
    },
    "Operations": {
        "Supply Chain": ["Purchasing", "Logistics", "Warehousing"],
        "Workplace": ["Facilities", "Helpdesk", "Site Security"],
        "Quality": ["Testing", "Field Quality", "Certification"],
    },
    "Corporate": {
        "Finance": ["Accounting", "Payroll", "Treasury"],
        "People": ["Recruiting", "Learning", "Benefits"],
        "Legal": ["Contracts", "Privacy", "Compliance"],
    },
}
TRADES = {
    "Engineering": "Engineer",
    "Product": "Product Specialist",
    "Commercial": "Account Specialist",
    "Operations": "Coordinator",
    "Corporate": "Analyst",
}
GRADES = {1: "Trainee ", 2: "Junior ", 3: "", 4: "Senior ", 5: "Principal ", 6: "Lead "}
BUILDINGS = ["Harbour House", "The Foundry", "Millbrook Court"]
ROOMS = """Alder Aspen Birch Cedar Cypress Elm Hazel Juniper Larch Linden Maple Olive Poplar Rowan Spruce Walnut
    Willow Yew Beech Holly Laurel Oak Pine Sycamore""".split()  # noqa: SIM905
CLOSURES = [
    "Repainting",
    "New carpet",
    "Ventilation repairs",
    "Screen replacement",
    "Rewiring",
    "Water damage",
]
PROJECTS = """Anchor Beacon Canopy Drift Ember Fathom Glacier Halyard Isthmus Jetty Keystone Lantern Meridian Nimbus
    Orchard Pinnacle Quarry Ripple Summit Tundra Upland Vantage Wharf Zenith""".split()  # noqa: SIM905
OCCASIONS = [
    "planning", "review", "check-in", "risk review", "budget review", "demo", "retrospective", "workshop",
    "vendor call", "roadmap", "triage", "launch prep",
]  # fmt: skip
CHAT_KINDS = [
    "launch",
    "working group",
    "steering",
    "rollout",
    "pilot",
    "feedback",
    "planning",
    "escalations",
]
CLUBS = [
    "Running club",
    "Book club",
    "Board games",
    "Cycling",
    "Choir",
    "Photography",
    "Gardening",
    "Parents",
]
THINGS = [
    "budget", "launch plan", "risk log", "vendor quote", "test report", "slide deck", "hiring plan", "forecast",
    "customer survey", "contract draft", "rollout checklist", "training guide",
]  # fmt: skip
CHORES = ["Update the {}", "Review the {}", "Circulate the {}", "Get sign-off on the {}", "Draft the {}"]
AGENDAS = [
    "Walk through the {}.",
    "Agree the {} and its owners.",
    "Open questions on the {}.",
    "Sign off the {}.",
]
NOTES = [
    "Agreed to keep the {} as it is for now.",
    "The {} needs another pass before it goes out.",
    "No decision on the {}; we ran out of time.",
    "The {} was approved with small changes.",
    "Finance has questions about the {}.",
]
REMARKS = [
    "Has anyone seen the latest {}?",
    "I've put the {} in the shared folder.",
    "Could someone look over the {} today?",
    "The {} is going to be a day late, sorry.",
    "Thanks for the comments on the {}.",
    "Who owns the {} now?",
    "I left two questions in the {}.",
    "The {} looks good to me.",
]
NOTICES = [
    "The current {} is always the one in the shared folder.",
    "Please don't forward the {} outside this chat.",
    "Changes to the {} need two reviewers.",
    "Comments on the {} close on Thursdays.",
]
SMALL_TALK = ["Who's around this week?", "Same place as last time?", "That was fun, thanks all.", "Welcome!"]
OUTINGS = ["first aid course", "summer picnic", "museum visit", "charity walk", "quiz afternoon"]
JOINING = ["Count me in for the {}.", "I'd love to come to the {}.", "Put me down for the {}, please."]
DECLINING = ["I can't make the {}, sorry.", "Count me out of the {}.", "I'll have to miss the {}."]
TRANSFER_REASONS = ["Career move", "Closer fit with their skills", "Covering a vacancy", "Asked for a change"]
ERRANDS = ["Dentist", "School run", "Gym", "Lunch with a friend", "Physio"]
