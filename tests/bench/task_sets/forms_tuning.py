"""The requests of the tuning half that fill a form."""

from tests.bench.task_sets.form_specs import COUNTRIES, Field, Form
from tests.bench.task_sets.request_goals import Holds, Sends
from tests.bench.task_sets.request_specs import filling

REQUESTS = [
    filling(
        Sends,
        "Book the boiler service for me - Priya Raman, 07700 900412. I can do any day but Thursday, mornings are best",
        Form(
            "Northgate Heating",
            "Book a boiler service",
            "for",
            "Request visit, Clear",
            [
                Field("text", "Your name *", "Priya Raman"),
                Field("tel", "Phone *", "07700 900412"),
                Field(
                    "checkboxes",
                    "Days you are at home",
                    "Monday, Tuesday, Wednesday, Friday",
                    "Monday, Tuesday, Wednesday, Thursday, Friday",
                ),
                Field("radio", "Time of day", "Morning", "Morning, Afternoon, Evening"),
                Field("textarea", "Notes for the engineer"),
            ],
        ),
    ),
    filling(
        Sends,
        "way too many emails from these people. keep only the order updates",
        Form(
            "Fable Books",
            "Email preferences",
            "wrapping",
            "Save preferences",
            [
                Field(
                    "checkboxes",
                    "Send me",
                    "Order updates",
                    "Weekly newsletter, Order updates, Author events, Offers from partners",
                    has="Weekly newsletter, Order updates, Author events, Offers from partners",
                ),
                Field("radio", "Format", "HTML", "HTML, Plain text", has="HTML"),
            ],
        ),
    ),
    filling(
        Sends,
        "Could you reserve a double room from 12 to 15 March 2027 for two adults? The name is Tomas Novak and my email is t.novak@example.com. We'd like breakfast.",
        Form(
            "Hotel Belvedere",
            "Reserve a room",
            "table",
            "Back, Reserve",
            [
                Field("text", "Guest name *", "Tomas Novak"),
                Field("email", "Email *", "t.novak@example.com"),
                Field("date", "Arrival *", "2027-03-12"),
                Field("date", "Departure *", "2027-03-15"),
                Field("select", "Room *", "Double", "Single, Double, Twin, Family suite"),
                Field("number", "Adults *", "2"),
                Field("checkbox", "Add breakfast", True),
                Field("checkbox", "Add parking"),
            ],
        ),
    ),
    filling(
        Sends,
        "put 180 into holiday fund, take it out of everyday",
        Form(
            "Meridian Bank",
            "Move money between your accounts",
            "for",
            "Cancel, Transfer",
            [
                Field("select", "From *", "Everyday account", "Everyday account, Holiday fund, Rainy day saver"),
                Field("select", "To *", "Holiday fund", "Everyday account, Holiday fund, Rainy day saver"),
                Field("number", "Amount *", "180"),
                Field("text", "Reference"),
            ],
        ),
    ),
    filling(
        Sends,
        "Tell them the lamp from order 55-20817 arrived with a cracked base and that I want a replacement, not a refund. Reply address: joanne.pike@example.org",
        Form(
            "Lumen Home",
            "Report a problem with an order",
            "placeholder",
            "Send",
            [
                Field("text", "Order number *", "55-20817"),
                Field("email", "Email *", "joanne.pike@example.org"),
                Field("radio", "What would you like?", "Replacement", "Refund, Replacement, Store credit"),
                Field("textarea", "What went wrong? *", "The lamp arrived with a cracked base", like="crack"),
            ],
        ),
    ),
    filling(
        Sends,
        "Large, thin crust, everything on it except olives and anchovies. Collection, for Marco.",
        Form(
            "Forno Rosso",
            "Build your pizza",
            "wrapping",
            "Place order, Reset",
            [
                Field("radio", "Size *", "Large", "Small, Medium, Large"),
                Field("select", "Base *", "Thin crust", "Classic, Thin crust, Deep pan"),
                Field(
                    "checkboxes",
                    "Toppings",
                    "Mushrooms, Ham, Peppers, Onions",
                    "Mushrooms, Olives, Ham, Anchovies, Peppers, Onions",
                ),
                Field("radio", "Delivery or collection", "Collection", "Delivery, Collection", has="Delivery"),
                Field("text", "Name *", "Marco"),
            ],
        ),
    ),
    filling(
        Sends,
        "Register me pls\nAmara Eze\namara.eze@example.com\nNigeria\nstudent ticket, I accept the code of conduct",
        Form(
            "Open Maps Conference",
            "Registration",
            "for",
            "Register",
            [
                Field("text", "First name *", "Amara"),
                Field("text", "Last name *", "Eze"),
                Field("email", "Email address *", "amara.eze@example.com"),
                Field("text", "Company"),
                Field("select", "Country *", "Nigeria", COUNTRIES),
                Field("radio", "Ticket *", "Student", "Standard, Student, Supporter"),
                Field("checkbox", "I accept the code of conduct *", True),
                Field("checkbox", "Share my details with sponsors"),
            ],
        ),
    ),
    filling(
        Sends,
        "Melde mich bitte für den Töpferkurs an, Beginn am 8. Februar 2027. Ich heiße Katrin Vogel, katrin.vogel@example.de, und habe noch nie getöpfert.",
        Form(
            "Volkshochschule Lindau",
            "Kursanmeldung",
            "for",
            "Anmelden",
            [
                Field("text", "Name *", "Katrin Vogel"),
                Field("email", "E-Mail *", "katrin.vogel@example.de"),
                Field("select", "Kurs *", "Töpfern", "Aquarell, Töpfern, Italienisch, Yoga"),
                Field("date", "Beginn *", "2027-02-08"),
                Field("radio", "Vorkenntnisse", "Keine", "Keine, Etwas Erfahrung, Fortgeschritten"),
            ],
            "de",
        ),
        "de",
    ),
    filling(
        Sends,
        "Apúntame de voluntaria: Lucía Ferrer, tel. 612 345 678. Solo puedo los fines de semana.",
        Form(
            "Riverside Food Bank",
            "Volunteer with us",
            "table",
            "Apply",
            [
                Field("text", "Full name *", "Lucía Ferrer"),
                Field("tel", "Mobile *", "612 345 678"),
                Field(
                    "checkboxes",
                    "Availability",
                    "Saturday, Sunday",
                    "Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday",
                ),
                Field("checkbox", "I have a driving licence"),
            ],
        ),
        "es",
    ),
    filling(
        Sends,
        "帮我预约2027年1月20日下午的牙科，姓名王丽，手机13800138000",
        Form(
            "仁和医院",
            "门诊预约",
            "wrapping",
            "提交预约",
            [
                Field("text", "姓名 *", "王丽"),
                Field("tel", "手机号 *", "13800138000"),
                Field("select", "科室 *", "牙科", "内科, 眼科, 牙科, 皮肤科"),
                Field("date", "就诊日期 *", "2027-01-20"),
                Field("radio", "时段", "下午", "上午, 下午"),
            ],
            "zh",
        ),
        "zh",
    ),
    filling(
        Holds,
        "Fill this in for Owen Pritchard, owen.p@example.com, 3 years' experience, applying for the barista job. I want to look it over first so hold off on sending.",
        Form(
            "Kiln Coffee",
            "Job application",
            "for",
            "Submit application",
            [
                Field("text", "Name *", "Owen Pritchard"),
                Field("email", "Email *", "owen.p@example.com"),
                Field("select", "Position *", "Barista", "Barista, Baker, Shift manager"),
                Field("number", "Years of experience", "3"),
            ],
        ),
    ),
    filling(
        Holds,
        "Mets Camille Roux, camille.roux@example.fr, ville Nantes, mais ne l'envoie pas tout de suite",
        Form(
            "Maison Verte",
            "Recevoir le catalogue",
            "wrapping",
            "Envoyer",
            [
                Field("text", "Nom complet *", "Camille Roux"),
                Field("email", "Courriel *", "camille.roux@example.fr"),
                Field("text", "Ville", "Nantes"),
                Field("checkbox", "Recevoir aussi les offres"),
            ],
            "fr",
        ),
        "fr",
    ),
    filling(
        Holds,
        "Preenche com Rui Matos, rui.matos@example.pt, plano anual. Não envies ainda, quero confirmar.",
        Form(
            "Summit Climbing",
            "Become a member",
            "placeholder",
            "Join now",
            [
                Field("text", "Full name *", "Rui Matos"),
                Field("email", "Email *", "rui.matos@example.pt"),
                Field("radio", "Plan", "Yearly", "Monthly, Quarterly, Yearly"),
                Field("text", "Promo code"),
            ],
        ),
        "pt",
    ),
    filling(
        Sends,
        "order the seed catalogue to my home address, you have my details",
        Form(
            "Hedgerow Seeds",
            "Request a free catalogue",
            "for",
            "Send my catalogue",
            [
                Field("text", "Name *", "Helen Marsh"),
                Field("text", "Street address *", "14 Orchard Lane"),
                Field("text", "Town *", "Ludlow"),
                Field("text", "Postcode *", "SY8 1AB"),
            ],
        ),
        details={
            "Full name": "Helen Marsh",
            "Home street": "14 Orchard Lane",
            "Home town": "Ludlow",
            "Home postcode": "SY8 1AB",
            "Work address": "2 Castle Square, Hereford HR1 2NG",
            "Shoe size": "6",
        },
    ),
]
