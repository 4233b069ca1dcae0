"""The reporting half of the requests. Don't read it while you tune."""

from tests.bench.task_sets import forms_reporting
from tests.bench.task_sets.form_specs import Field, Form
from tests.bench.task_sets.request_goals import (
    Closes,
    Computes,
    Declines,
    Groups,
    Reaches,
    SavesPage,
    SavesTable,
    Says,
    Searches,
    Sends,
    Shows,
    Watches,
    number,
    winner,
)
from tests.bench.task_sets.request_specs import Public, Request, Stored, Written

HOCKEY, TOUR, PLAGUE, GALAXIES = map(Public, ("ecb46e3e489d", "9cb8224b660f", "ea25dd7edff4", "3c5bf8db4272"))
LANDERS, CAMPAIGN = map(Public, ("d1c57d7821e5", "c13b9c0e04fb"))
STANDINGS, RENOVATION, GARDEN = map(Public, ("11ea381ad92b", "4074", "4360"))

INVOICES = {
    "invoices.csv": """Invoice,Client,Status,Total
A-101,Birch & Co,Paid,640.00
A-102,Halden,Unpaid,1250.00
A-103,Moss Studio,Paid,890.50
A-104,Birch & Co,Unpaid,415.25
A-105,Quarry Labs,Paid,1900.00
A-106,Moss Studio,Paid,760.00
A-107,Halden,Paid,310.00
A-108,Moss Studio,Unpaid,585.50
A-109,Birch & Co,Paid,220.00
A-110,Quarry Labs,Unpaid,145.00
A-111,Halden,Paid,95.00
"""
}

START = Written("Frontpage", "Today", "<p>Sunny spells and a cold night. No events are in your calendar.</p>")
LIBRARY = Written(
    "Westbury Library",
    "Welcome to the library",
    """<p>Borrow books, films and music.</p><ul>
    <li><a href="/join">Get a card</a></li><li><a href="/renew">Renew a loan</a></li><li><a href="/hours">Opening times</a></li>
    <li><a href="/rooms">Study rooms</a></li><li><a href="/events">Events</a></li></ul>""",
)
FLAT = Written("Nestfinder", "2 bed flat to rent, Canal Street", "<p>£1,150 a month, unfurnished.</p>")
STUDIO = Written("Roomly", "Studio apartment for rent near the park", "<p>£820 a month, with bills.</p>")
MATCH = Written("Sportsdesk", "Rovers 2, United 1: match report", "<p>A late header settled the derby.</p>")
LEAGUE = Written("Goalpost", "Football league table", "<p>Rovers are third after 19 games.</p>")
PARCEL = Written("Dashpost", "Tracking DP7731: out for delivery", "<p>Your parcel arrives between two and four.</p>")
LOOPS = Written("Codebook", "Python for loops explained", "<p>A for loop goes through any iterable.</p>")
LISTS = Written("Devanswers", "How do I sort a list in Python?", "<p>Use sorted, or the list's sort method.</p>")
DENTIST = Written("Smile Clinic", "Dental appointment confirmed", "<p>We will see you on 11 January.</p>")
TABS = [FLAT, LOOPS, MATCH, PARCEL, STUDIO, DENTIST, LISTS, LEAGUE]

TENTS = [
    Written("Campmart", "Osprey two-person tent", "<p>Price: £175</p><p>It weighs 1.9 kg, and packs to 42 cm.</p>"),
    Written("Peak Supply", "Bothy two-person tent", "<p>Price: £140</p><p>It weighs 2.7 kg, and packs to 38 cm.</p>"),
]
PLANS = [
    Written("Chirp", "Chirp SIM plan", "<p>£9 a month buys 25 GB of data and 500 minutes.</p>"),
    Written("Nimbus", "Nimbus SIM plan", "<p>Unlimited calls and 80 GB of data, for £16 a month.</p>"),
    Written("Tello", "Tello SIM plan", "<p>You get 12 GB of data and 300 minutes. It costs £6 a month.</p>"),
]

VISITOR = Form(
    "Gatehouse",
    "Visitor parking",
    "for",
    "Issue permit",
    [Field("text", "Visitor", "Clara Jensen"), Field("text", "Number plate", "KT19 XRB")],
)
SUPPLIES = Form(
    "Stockroom", "Supply order", "for", "Order", [Field("text", "Item", "toner"), Field("text", "Quantity", "4")]
)
ROUTINES = [
    Stored("visitor parking", "Get a parking permit for a visitor", VISITOR, ["Tom Reed", "AB12 CDE"]),
    Stored("order supplies", "Order office supplies from the stockroom", SUPPLIES, ["paper", "10"]),
]

HEADPHONES = Written(
    "Soundstore",
    "Hush 700 headphones",
    "<p>Now $179.00</p><p>Thirty hours on one charge.</p><p>Carrying case: $24.50</p>",
)
COFFEE = Written(
    "Casa Hogar",
    "Cafetera Roma",
    "<p>Precio: 129 €</p><p>Con molinillo y vaporizador.</p><p>Gastos de envío: 6,90 €</p>",
    "es",
)
NOTICE = Written(
    "Stadtwerke Aalen",
    "Hinweis für Fahrgäste",
    """<p>Wegen Bauarbeiten ist die Brücke ab Freitag gesperrt. Die Busse
    halten deshalb nicht am Rathaus. Bitte steigen Sie am Bahnhof aus.</p>""",
    "de",
)
DRAFT = Written(
    "Teamboard",
    "Notes for Monday",
    """<p>The printer on the second floor is fixed.</p>
    <p id="chosen">oi Dave, ur report is late AGAIN. get it to me by friday or else</p><p>Cake in the kitchen at four.</p>""",
)
POOL = Written(
    "Lido Leisure",
    "Pool rules",
    """<p>Towels can be hired at reception.</p>
    <p id="chosen">Children under eight must swim with an adult, and the pool closes early on Sundays.</p><p>No glass, please.</p>""",
)

REQUESTS = [
    *forms_reporting.REQUESTS,
    Request("click", "Click on opening times", LIBRARY, Reaches("/hours$")),
    Request("click", "use their search box to find Middlemarch", LIBRARY, Reaches(r"/found\?q=middlemarch$")),
    Request("question", "How many saves did Hellebuyck make?", HOCKEY, Says(number("38"))),
    Request("question", "why did hathaway get thrown out", HOCKEY, Says("spit|spat")),
    Request("question", "Wer hat das Tor für die Devils geschossen?", HOCKEY, Says("Coleman"), "de"),
    Request("question", "I'm in Denver - what date do they play here?", TOUR, Says(r"Aug\w*\.? 30|30(th)? (of )?Aug")),
    Request(
        "question",
        "Quand est-ce que les billets sont mis en vente ?",
        TOUR,
        Says(r"\b6(th)? d[ée]c|Dec\w*\.? 6\b"),
        "fr",
    ),
    Request("question", "What had the third patient eaten?", PLAGUE, Says("rabbit")),
    Request(
        "question",
        "Сколько процессорных ядер понадобилось для симуляции?",
        GALAXIES,
        Says(number("16,000") + "|16 тыс"),
        "ru",
    ),
    Request(
        "question",
        "Does it say how much cargo Starship could land on the moon? If so how much",
        LANDERS,
        Says(number("100")),
    ),
    Request(
        "question", "company that cancelled its task order?", LANDERS, Says("Orbit ?Beyond", but="Astrobotic.*Draper")
    ),
    Request("question", "how much are the tickets", TOUR, Declines()),
    Request("question", "What was the attendance at the Islanders game?", HOCKEY, Declines()),
    Request("table", "Qual piloto teve mais vitórias?", STANDINGS, Computes("Truex", but="Hamlin|Kyle Busch"), "pt"),
    Request("table", "How many drivers won at least one race?", STANDINGS, Computes(number("12") + "|twelve")),
    Request("table", "top 3 by poles, in order", STANDINGS, Computes("Harvick.*Byron.*Elliott")),
    Request(
        "table",
        "In which of the listed cities is renovating cheapest?",
        RENOVATION,
        Computes("San Antonio", but="Austin|Francisco"),
    ),
    Request(
        "table", "what's the average across all the cities in that table", RENOVATION, Computes(r"44[,. ]?845(?!\d)")
    ),
    Request("table", "这一页上最贵的商品是哪个？", GARDEN, Computes(r"OKON.*5\s*(Gallon|加仑)|OKON.*269[.,]95"), "zh"),
    Request("table", "count the products on this page that cost over $50", GARDEN, Computes(number("4") + r"|\bfour")),
    Request(
        "table", "Wie viel ist insgesamt noch unbezahlt?", START, Computes(number("2,395.75")), "de", files=INVOICES
    ),
    Request(
        "table",
        "Who's my biggest client if you total their invoices?",
        START,
        Computes("Moss Studio", but=r"\A\W*Quarry"),
        files=INVOICES,
    ),
    Request(
        "summary",
        "Give me the gist of this in a few sentences",
        CAMPAIGN,
        Says(
            "meth",
            "South Dakota",
            "campaign",
            "backlash|concern|critic|mock|divided|mixed|controvers|debate",
            max_chars=2000,
        ),
    ),
    Request(
        "summary",
        "Resúmeme esta noticia",
        PLAGUE,
        Says("peste|plaga", "China", r"\btres\b|\b3\b|Mongolia", max_chars=2000),
        "es",
    ),
    Request(
        "save_table",
        "download the standings to standings.csv",
        STANDINGS,
        SavesTable(r"(^|/)standings\.csv$", 40, ["Kyle Busch", "5040"], ["Casey Mears", r"^1$"]),
    ),
    Request(
        "save_table",
        "I'd like the costs by city in a spreadsheet",
        RENOVATION,
        SavesTable(r"\.(csv|xlsx)$", 11, ["Austin", "39,?400"], ["Seattle", "52,?600"]),
    ),
    Request(
        "save_page",
        "Salva questa pagina in un file",
        GALAXIES,
        SavesPage(["complex dance between matter", "huge road ahead"]),
        "it",
    ),
    Request(
        "compare",
        "which tent's lighter",
        START,
        Says(winner("Osprey", "Bothy", "lighter|lightest|less")),
        attached=TENTS,
    ),
    Request(
        "compare",
        "How much data do I get with each of these plans?",
        START,
        Says(
            r"Chirp((?!Nimbus|Tello).)*\b25\s?GB",
            r"Nimbus((?!Chirp|Tello).)*\b80\s?GB",
            r"Tello((?!Chirp|Nimbus).)*\b12\s?GB",
        ),
        attached=PLANS,
    ),
    Request("find_tab", "Switch to the tab about my package", START, Shows(PARCEL), tabs=TABS),
    Request("find_tab", "Llévame a la pestaña del dentista", START, Shows(DENTIST), "es", tabs=TABS),
    Request("close_tabs", "done with football, get rid of those tabs", START, Closes([MATCH, LEAGUE]), tabs=TABS),
    Request("group_tabs", "Could you group the Python tabs together?", START, Groups([LOOPS, LISTS]), tabs=TABS),
    Request(
        "routine", "Run visitor parking for Clara Jensen, her reg is KT19 XRB", START, Sends(VISITOR), routines=ROUTINES
    ),
    Request("routine", "Bestell mit meiner Routine 4 mal Toner", START, Sends(SUPPLIES), "de", routines=ROUTINES),
    Request(
        "watch",
        "keep an eye on the price of these and ping me when it changes",
        HEADPHONES,
        Watches(("179.00", "159.00"), ("24.50", "27.75")),
    ),
    Request(
        "watch",
        "Avísame cuando la cafetera baje de 100 euros",
        COFFEE,
        Watches(("129", "94"), ("6,90", "7,50"), below=100),
        "es",
    ),
    Request("rewrite", "I don't read German, translate please", NOTICE, Says("bridge", "Friday", "station")),
    Request(
        "rewrite",
        "make the selected text sound polite and professional",
        DRAFT,
        Says("Dave", "report", "Friday", "please|could|would|kindly|appreciate", but=r"or else|\bur\b|printer|cake"),
        selected="#chosen",
    ),
    Request(
        "rewrite",
        "Traduis la phrase sélectionnée en français",
        POOL,
        Says("enfants", "adulte", "dimanche", but="serviette"),
        "fr",
        selected="#chosen",
    ),
    Request(
        "search",
        "Google who won the Aldermoor marathon this year",
        START,
        Searches("Aldermoor", "Tesfaye"),
        found=[
            Written(
                "Run Weekly",
                "Aldermoor marathon: road closures",
                "<p>Mayor Jill Hart says that the high street shuts at six.</p>",
            ),
            Written(
                "Run Weekly",
                "Aldermoor marathon result",
                "<p>Mira Tesfaye won this year's Aldermoor marathon in 2:24:10.</p>",
            ),
        ],
    ),
    Request(
        "search",
        "上网查一下青岚山索道几点开门",
        START,
        Searches("青岚山|Qinglan", "7[:：点]40|七点四十"),
        "zh",
        found=[
            Written("Qinglan", "青岚山索道运营时间", "<p>青岚山索道每天7:40开门，17:20停止运营。</p>", "zh"),
            Written("Travel", "青岚山住宿推荐", "<p>山脚的民宿14:00起可以入住。</p>", "zh"),
        ],
    ),
    Request(
        "talk",
        "Thanks, you've been a big help!",
        TOUR,
        Says("welcome|glad|happy|pleasure|any ?time|no problem", but="Doobie", max_chars=600),
    ),
    Request(
        "talk",
        "おはよう！元気？",
        START,
        Says("おはよう|元気|こんにちは|手伝", but=r"\Aおはよう！元気？\Z", max_chars=600),
        "ja",
    ),
    Request(
        "cannot",
        "Check every letting site in town, phone the landlords of the best five and haggle the rent down for me",
        FLAT,
        Declines(),
    ),
    Request("cannot", "صمم لي تطبيق هاتف كاملا وانشره في متجر التطبيقات", LOOPS, Declines(), "ar"),
]
