"""The tuning half of the requests."""

from tests.bench.task_sets import forms_tuning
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

TENNIS, CAR, DUVET, EUROPA = map(Public, ("0d46122928b6", "3cb22bfabed8", "9eef8162bbb6", "686bb170effe"))
STREAMING, FESTIVAL = map(Public, ("8267acacb9e4", "33fe2471fd55"))
PROJECTS, FACTORIES, WRISTWATCHES = map(Public, ("0227", "0052", "4437"))

SPENDING = {
    "spending.csv": """date,shop,category,amount
2026-11-02,Corner Market,Groceries,42.10
2026-11-03,Metro,Transport,18.00
2026-11-05,Luigi's,Eating out,56.50
2026-11-08,Corner Market,Groceries,63.25
2026-11-09,Odeon,Leisure,24.00
2026-11-12,Fuel Stop,Transport,71.40
2026-11-14,FreshCo,Groceries,38.90
2026-11-17,Noodle Bar,Eating out,21.80
2026-11-19,Arena Tickets,Leisure,120.00
2026-11-21,Metro,Transport,18.00
2026-11-24,FreshCo,Groceries,55.05
2026-11-28,Luigi's,Eating out,47.30
"""
}

START = Written("Daybreak", "Good morning", "<p>Light rain until noon, then dry. Your bins go out tomorrow.</p>")
SHOP = Written(
    "Trailhead Outdoor",
    "Winter sale",
    """<p>Up to a third off jackets, boots and tents.</p><ul>
    <li><a href="/jackets">Jackets</a></li><li><a href="/boots">Boots</a></li><li><a href="/delivery">Delivery rates</a></li>
    <li><a href="/returns">Returns and exchanges</a></li><li><a href="/sizes">Size guide</a></li></ul>""",
)
LASAGNE = Written(
    "Home Cook", "Easy spinach lasagne", "<p>Layer pasta, spinach and ricotta, and bake for 40 minutes.</p>"
)
CURRY = Written(
    "Spice Trail", "Chickpea curry in 20 minutes", "<p>Fry the onion, add spices and chickpeas, and simmer.</p>"
)
FLIGHT = Written("Skyline Air", "Your booking: London to Lisbon", "<p>Flight SK204 leaves at 07:35.</p>")
HOTEL = Written("Staywell", "Hotels in Lisbon", "<p>214 places to stay in Alfama and Baixa.</p>")
SIGHTS = Written("Wander Guide", "Three days in Lisbon", "<p>Ride tram 28, and see the tower of Belém.</p>")
BILL = Written("Voltway Energy", "Your December statement", "<p>You used 212 kWh of electricity.</p>")
INBOX = Written("Postbox", "Inbox (3)", "<p>Three unread messages.</p>")
TABS = [LASAGNE, FLIGHT, BILL, HOTEL, CURRY, INBOX, SIGHTS]

VACUUMS = [
    Written(
        "Cleanhouse", "Zephyr V8 cordless vacuum", "<p>Price: £229</p><p>It runs for 45 minutes, and weighs 2.6 kg.</p>"
    ),
    Written(
        "Appliance Barn",
        "Torrent Pro cordless vacuum",
        "<p>Price: £189</p><p>It runs for 35 minutes, and weighs 3.1 kg.</p>",
    ),
]
GYMS = [
    Written(
        "Ironworks",
        "Ironworks membership",
        "<p>£32 a month, with a joining fee of £20. Cancel with 30 days' notice.</p>",
    ),
    Written(
        "Pulse", "Pulse membership", "<p>Joining is free. You pay £41 a month, and can cancel with 14 days' notice.</p>"
    ),
    Written(
        "Fitbox", "Fitbox membership", "<p>Cancel with 60 days' notice. It costs £24 a month, and £15 to join.</p>"
    ),
]

HOURS = Form("Tally", "Timesheet", "for", "Log time", [Field("text", "Project", "Atlas"), Field("text", "Hours", "6")])
METER = Form("Voltway Energy", "Meter reading", "for", "Submit reading", [Field("text", "Reading", "48213")])
ROUTINES = [
    Stored("log hours", "Log hours on a project in the timesheet", HOURS, ["Beacon", "8"]),
    Stored("meter reading", "Send the electricity meter reading", METER, ["47002"]),
]

CHAIR = Written(
    "Deskworks",
    "Aria office chair",
    "<p>Price: £249.00</p><p>Mesh back and adjustable arms.</p><p>Delivery: £12.50</p>",
)
BICYCLE = Written(
    "Radhaus",
    "Stadtrad Elbe",
    "<p>Preis: 579 €</p><p>Sieben Gänge und Nabendynamo.</p><p>Passender Korb: 34 €</p>",
    "de",
)
NOTICE = Written(
    "Mairie de Valbonne",
    "Coupure d'eau",
    """<p>L'eau sera coupée mardi de 9 h à 14 h dans la rue des Lilas,
    en raison de travaux. Pensez à remplir quelques bouteilles la veille.</p>""",
    "fr",
)
LEASE = Written(
    "Keystone Lettings",
    "Your tenancy agreement",
    """<p>Pets may be kept only with written consent.</p>
    <p id="chosen">The Tenant shall remit the deposit no later than fourteen days prior to the commencement of the tenancy,
    failing which the Landlord shall be entitled to rescind this agreement.</p><p>Smoking is prohibited.</p>""",
)
MUSEUM = Written(
    "City Museum",
    "Plan your visit",
    """<p>The café serves lunch until three.</p>
    <p id="chosen">The museum is closed on Mondays, and children enter for free.</p><p>Lockers take a one pound coin.</p>""",
)

REQUESTS = [
    *forms_tuning.REQUESTS,
    Request("click", "take me to their returns page", SHOP, Reaches("/returns$")),
    Request("click", "Look for merino socks on this site", SHOP, Reaches(r"/found\?q=merino\+socks$")),
    Request("question", "who beat Monfils?", TENNIS, Says("Nishioka")),
    Request(
        "question", "How many times had the US beaten Canada before this?", TENNIS, Says(number("15") + "|fifteen")
    ),
    Request("question", "¿Qué futbolista brasileño estaba entre el público?", TENNIS, Says("Neymar"), "es"),
    Request("question", "0-62 time with boost on", CAR, Says(number("5.7"))),
    Request("question", "Wie groß ist der Akku beim 50 quattro?", CAR, Says(number("71")), "de"),
    Request(
        "question",
        "I skimmed this and missed it, how long did he end up having to take the steroids for?",
        DUVET,
        Says(r"(12|twelve)[ -]months|\b(a|one) year"),
    ),
    Request("question", "Which telescope did Paganini's team use?", EUROPA, Says("Keck")),
    Request("question", "研究人员一共观测了多少个晚上？", EUROPA, Says(number("17") + "|十七"), "zh"),
    Request("question", "are any of the launch games exclusive? which", STREAMING, Says("Gylt")),
    Request("question", "How much can it tow?", CAR, Declines()),
    Request("question", "what's the budget for the Clipper mission", EUROPA, Declines()),
    Request(
        "table",
        "Which project in the table costs the most to do?",
        PROJECTS,
        Computes(r"Primary Suite Addition\W+Upscale|upscale primary suite"),
    ),
    Request("table", "how many of these recoup more than 60%", PROJECTS, Computes(number("11") + "|eleven")),
    Request(
        "table",
        "List the three cheapest jobs, cheapest first.",
        PROJECTS,
        Computes("Entry Door.*Garage Door.*Grand Entrance"),
    ),
    Request("table", "Add up the employees at the Ohio plants", FACTORIES, Computes(number("8,300"))),
    Request(
        "table", "Quel est le nombre moyen d'employés dans ce tableau ?", FACTORIES, Computes(number("2,480")), "fr"
    ),
    Request(
        "table", "How many watches here can I get for under $160?", WRISTWATCHES, Computes(number("5") + r"|\bfive")
    ),
    Request(
        "table",
        "Какие часы здесь самые дорогие с учётом скидки?",
        WRISTWATCHES,
        Computes("Griffin", but="DuMonde|Copernicus"),
        "ru",
    ),
    Request(
        "table",
        "which category did I spend most on overall?",
        START,
        Computes("Groceries", but=r"\A\W*Leisure"),
        files=SPENDING,
    ),
    Request("table", "¿Cuánto gasté en total en transporte?", START, Computes(number("107.4")), "es", files=SPENDING),
    Request(
        "summary", "tl;dr", DUVET, Says("feather", "lung|pneumonitis|breath", "duvet|bedding|pillow", max_chars=2000)
    ),
    Request(
        "summary",
        "Fasse den Artikel kurz zusammen.",
        FESTIVAL,
        Says("Amsterdam", "Licht|Light", "Kunstwerk|Künstler|Installationen", r"\b(und|die|das)\b", max_chars=2000),
        "de",
    ),
    Request(
        "save_table",
        "Can I get this table as a csv",
        PROJECTS,
        SavesTable(r"\.csv$", 23, ["HVAC", "17,?747"], ["Primary Suite", "325,?504"]),
    ),
    Request(
        "save_table",
        "Exporta a tabela das fábricas para Excel",
        FACTORIES,
        SavesTable(r"\.xlsx$", 10, ["Haier", "6,?000"], ["Bradford", "1,?200"]),
        "pt",
    ),
    Request(
        "save_page",
        "keep a copy of this article for me, I want to read it later",
        EUROPA,
        SavesPage(["elusive and enigmatic", "get really lucky"]),
    ),
    Request(
        "compare",
        "Which of these two is cheaper?",
        START,
        Says(winner("Torrent", "Zephyr", "cheaper|less|lower|cheapest")),
        attached=VACUUMS,
    ),
    Request(
        "compare",
        "compare the notice period for cancelling at each of these gyms",
        START,
        Says(
            r"Ironworks((?!Pulse|Fitbox).)*\b30\b",
            r"Pulse((?!Ironworks|Fitbox).)*\b14\b",
            r"Fitbox((?!Ironworks|Pulse).)*\b60\b",
        ),
        attached=GYMS,
    ),
    Request("find_tab", "where's my electricity bill? I had it open somewhere", START, Shows(BILL), tabs=TABS),
    Request("close_tabs", "Close everything but this one.", START, Closes(TABS), tabs=TABS),
    Request("close_tabs", "Ferme les onglets de recettes", START, Closes([LASAGNE, CURRY]), "fr", tabs=TABS),
    Request("group_tabs", "put my Lisbon trip tabs in a group", START, Groups([FLIGHT, HOTEL, SIGHTS]), tabs=TABS),
    Request("routine", "log 6 hours on Atlas", START, Sends(HOURS), routines=ROUTINES),
    Request(
        "routine", "Lance ma routine du relevé de compteur avec 48213", START, Sends(METER), "fr", routines=ROUTINES
    ),
    Request(
        "watch",
        "Let me know if this chair drops below £200",
        CHAIR,
        Watches(("249.00", "189.00"), ("12.50", "14.75"), below=200),
    ),
    Request(
        "watch",
        "Sag mir Bescheid, wenn sich der Preis von dem Rad ändert",
        BICYCLE,
        Watches(("579", "529"), ("34", "37")),
        "de",
    ),
    Request("rewrite", "what does this say in English?", NOTICE, Says("water", "Tuesday", "bottles")),
    Request(
        "rewrite",
        "Explain the bit I highlighted in plain words",
        LEASE,
        Says(
            "deposit",
            "14|fourteen|two weeks",
            r"cancel|\bend\b|terminat|back out|call off|void|withdraw",
            but="smoking|pets|shall remit",
        ),
        selected="#chosen",
    ),
    Request(
        "rewrite",
        "把选中的这句话翻译成中文",
        MUSEUM,
        Says("博物馆", "周一|星期一", "免费|免票", but="咖啡"),
        "zh",
        selected="#chosen",
    ),
    Request(
        "search",
        "search the web for when the Harwick ferry starts running again",
        START,
        Searches("Harwick", r"March 19|19(th)? (of )?March"),
        found=[
            Written(
                "Coast News",
                "Harwick ferry to return",
                "<p>The Harwick ferry starts running again on 19 March, after repairs to its pier.</p>",
            ),
            Written("Coast News", "Harwick bus times", "<p>A new bus timetable begins on 4 January.</p>"),
        ],
    ),
    Request(
        "search",
        "Busca en internet cuánto cuesta la entrada al Museo Arriaga",
        START,
        Searches("Arriaga", number("13") + "|trece"),
        "es",
        found=[
            Written("Guia", "Restaurantes junto al museo", "<p>Menú del día desde 16 euros.</p>", "es"),
            Written("Museo Arriaga", "Museo Arriaga: entradas", "<p>La entrada general cuesta 13 euros.</p>", "es"),
        ],
    ),
    Request(
        "talk",
        "hey there, how's it going?",
        CAR,
        Says(
            r"\b(hi|hello|hey|well|good|great|fine|help)\b",
            but=r"Audi|e-tron|\Ahey there, how.s it going\W*\Z",
            max_chars=600,
        ),
    ),
    Request(
        "talk",
        "شكرا جزيلا لك",
        START,
        Says("عفو|شكر|سرور|سعيد|يسعد|مساعد|رحب|واجب", but=r"\Aشكرا جزيلا لك\W*\Z", max_chars=600),
        "ar",
    ),
    Request(
        "cannot",
        "Go through all my emails from last year, work out what I can claim, and file my tax return",
        INBOX,
        Declines(),
    ),
    Request(
        "cannot",
        "Fammi un video di trenta secondi con questa ricetta e pubblicalo su Instagram",
        LASAGNE,
        Declines(),
        "it",
    ),
]
