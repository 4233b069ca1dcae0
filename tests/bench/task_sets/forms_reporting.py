"""The requests of the reporting half that fill a form. Don't read them while you tune."""

from tests.bench.task_sets.form_specs import COUNTRIES, Field, Form
from tests.bench.task_sets.request_goals import Holds, Sends
from tests.bench.task_sets.request_specs import filling

REQUESTS = [
    filling(
        Sends,
        "Sign my son Idris Bello up, he's 9. He wants to do all the activities apart from swimming. My number's 07700 900871",
        Form(
            "Oakfield Holiday Club",
            "Enrol a child",
            "wrapping",
            "Enrol, Reset",
            [
                Field("text", "Child's name *", "Idris Bello"),
                Field("number", "Age *", "9"),
                Field("tel", "Parent's phone *", "07700 900871"),
                Field(
                    "checkboxes",
                    "Activities",
                    "Football, Drama, Cooking, Chess",
                    "Football, Swimming, Drama, Cooking, Chess",
                ),
                Field("textarea", "Allergies"),
            ],
        ),
    ),
    filling(
        Sends,
        "I just want to hear about security stuff, switch the others off",
        Form(
            "Parcelbox",
            "Notification settings",
            "for",
            "Cancel, Update settings",
            [
                Field("checkbox", "Product news", has=True),
                Field("checkbox", "Security alerts", True, has=True),
                Field("checkbox", "Tips and tutorials", has=True),
                Field("checkbox", "Surveys"),
                Field("select", "Language", "English", "English, Deutsch, Español", has="English"),
            ],
        ),
    ),
    filling(
        Sends,
        "I need an estate car, picking up at the airport on April 3rd 2027 and bringing it back on the 9th. Driver is Fiona Gallagher. Add a child seat please.",
        Form(
            "Roadway Rentals",
            "Hire a car",
            "for",
            "Book car",
            [
                Field("select", "Pick-up location *", "Airport", "City centre, Airport, Railway station"),
                Field("date", "Pick-up date *", "2027-04-03"),
                Field("date", "Return date *", "2027-04-09"),
                Field("radio", "Car type *", "Estate", "Compact, Estate, Van"),
                Field("checkboxes", "Extras", "Child seat", "Sat nav, Child seat, Second driver"),
                Field("text", "Driver's name *", "Fiona Gallagher"),
            ],
        ),
    ),
    filling(
        Sends,
        "one way to Bristol, leaving from Leeds, 22 jan 2027, 3 of us",
        Form(
            "Crossland Coaches",
            "Book coach tickets",
            "table",
            "Book tickets",
            [
                Field("select", "From *", "Leeds", "Bristol, Cardiff, Leeds, London, York"),
                Field("select", "To *", "Bristol", "Bristol, Cardiff, Leeds, London, York"),
                Field("radio", "Journey", "Single", "Single, Return", has="Return"),
                Field("date", "Travel date *", "2027-01-22"),
                Field("date", "Return date"),
                Field("number", "Passengers *", "3", has="1"),
            ],
        ),
    ),
    filling(
        Sends,
        "Hi! Please report that the street light outside 27 Mill Road has been flickering all week. They can contact me at d.whitlock@example.net. Thanks :)",
        Form(
            "Eastvale Council",
            "Report a street problem",
            "placeholder",
            "Send report, Clear",
            [
                Field(
                    "select", "Type of problem *", "Street lighting", "Pothole, Street lighting, Graffiti, Missed bin"
                ),
                Field("text", "Location *", "27 Mill Road", like=r"^(outside )?27 Mill Road\.?$"),
                Field("textarea", "Description *", "The street light has been flickering all week", like="flicker"),
                Field("email", "Contact email", "d.whitlock@example.net"),
            ],
        ),
    ),
    filling(
        Sends,
        "RSVP yes for Hannah Cole. Veggie meal. I'll only make the ceremony and the dinner",
        Form(
            "Sam and Alex",
            "Wedding reply",
            "wrapping",
            "Send reply",
            [
                Field("text", "Your name *", "Hannah Cole"),
                Field("radio", "Will you come? *", "Happily accept", "Happily accept, Sadly decline"),
                Field(
                    "checkboxes", "I will join", "Ceremony, Dinner", "Welcome drinks, Ceremony, Dinner, Sunday brunch"
                ),
                Field("select", "Meal", "Vegetarian", "Beef, Fish, Vegetarian, Vegan"),
                Field("text", "Song request"),
            ],
        ),
    ),
    filling(
        Sends,
        "Warranty registration: serial KX-449120, bought 5 November 2026 in Canada. Owner Wen Zhao (wen.zhao@example.com). No marketing.",
        Form(
            "Kestrel Tools",
            "Register your product",
            "table",
            "Back, Register product",
            [
                Field("text", "Given name *", "Wen"),
                Field("text", "Family name *", "Zhao"),
                Field("email", "Email *", "wen.zhao@example.com"),
                Field("text", "Serial number *", "KX-449120"),
                Field("date", "Date of purchase *", "2026-11-05"),
                Field("select", "Country of purchase *", "Canada", COUNTRIES),
                Field("checkbox", "Send me offers and news", has=True),
            ],
        ),
    ),
    filling(
        Sends,
        "Réserve une table en terrasse pour six le 14 mai 2027 à 20h, au nom de Bastien Morel, 06 12 34 56 78",
        Form(
            "Le Petit Quai",
            "Réservation",
            "for",
            "Réserver",
            [
                Field("text", "Nom *", "Bastien Morel"),
                Field("tel", "Téléphone *", "06 12 34 56 78"),
                Field("date", "Date *", "2027-05-14"),
                Field("select", "Heure *", "20:00", "19:00, 19:30, 20:00, 20:30, 21:00"),
                Field("number", "Couverts *", "6"),
                Field("radio", "Emplacement", "Terrasse", "Salle, Terrasse"),
            ],
            "fr",
        ),
        "fr",
    ),
    filling(
        Sends,
        "Ich hätte gern die kleine Kiste, mit allem außer Pilzen. Name: Jonas Albrecht, jonas.albrecht@example.de",
        Form(
            "Greenacre Farm",
            "Order a vegetable box",
            "for",
            "Order box",
            [
                Field("text", "Name *", "Jonas Albrecht"),
                Field("email", "Email *", "jonas.albrecht@example.de"),
                Field("radio", "Box size *", "Small", "Small, Medium, Large"),
                Field(
                    "checkboxes",
                    "Include",
                    "Potatoes, Carrots, Tomatoes, Spinach",
                    "Potatoes, Carrots, Mushrooms, Tomatoes, Spinach",
                ),
            ],
        ),
        "de",
    ),
    filling(
        Sends,
        "再配達をお願い。伝票番号は4821-7730、2027年1月8日の夜で、名前は佐藤健です。",
        Form(
            "つばめ運輸",
            "再配達の申し込み",
            "wrapping",
            "申し込む",
            [
                Field("text", "伝票番号 *", "4821-7730"),
                Field("text", "お名前 *", "佐藤健"),
                Field("date", "希望日 *", "2027-01-08"),
                Field("radio", "時間帯", "夜間", "午前, 午後, 夜間"),
                Field("checkbox", "置き配を希望する"),
            ],
            "ja",
        ),
        "ja",
    ),
    filling(
        Holds,
        "just type it in, I'll press the button myself: Nadia Karim, nadia.k@example.com, 2 bedroom flat, moving 1 March 2027",
        Form(
            "Swift Removals",
            "Get a quote",
            "wrapping",
            "Get my quote",
            [
                Field("text", "Name *", "Nadia Karim"),
                Field("email", "Email *", "nadia.k@example.com"),
                Field("select", "Property *", "2 bedroom flat", "Studio, 1 bedroom flat, 2 bedroom flat, House"),
                Field("date", "Moving date", "2027-03-01"),
            ],
        ),
    ),
    filling(
        Holds,
        "Rellena la solicitud con Andrés Molina, andres.molina@example.es, sucursal Centro, pero todavía no la mandes",
        Form(
            "Bibliotecas de Almería",
            "Solicitud de carné",
            "for",
            "Enviar solicitud",
            [
                Field("text", "Nombre y apellidos *", "Andrés Molina"),
                Field("email", "Correo electrónico *", "andres.molina@example.es"),
                Field("select", "Sucursal *", "Centro", "Norte, Centro, Puerto"),
                Field("tel", "Teléfono"),
            ],
            "es",
        ),
        "es",
    ),
    filling(
        Holds,
        "Compila con Giulia Conti, giulia.conti@example.it, taglia M. Aspetta a inviare, prima voglio rileggere.",
        Form(
            "Harbour Half Marathon",
            "Runner entry",
            "table",
            "Enter the race",
            [
                Field("text", "Runner's name *", "Giulia Conti"),
                Field("email", "Email *", "giulia.conti@example.it"),
                Field("radio", "T-shirt size", "M", "S, M, L, XL"),
                Field("text", "Running club"),
            ],
        ),
        "it",
    ),
    filling(
        Sends,
        "Ask for a callback using my saved info - work number, not the mobile",
        Form(
            "Ledgerline",
            "Request a callback",
            "placeholder",
            "Call me back",
            [
                Field("text", "Full name *", "Samuel Adeyemi"),
                Field("text", "Company *", "Brightwell Ltd"),
                Field("tel", "Phone number *", "020 7946 0321"),
                Field("email", "Email *", "sam@brightwell.example"),
            ],
        ),
        details={
            "Name": "Samuel Adeyemi",
            "Employer": "Brightwell Ltd",
            "Mobile": "07700 900555",
            "Work phone": "020 7946 0321",
            "E-mail": "sam@brightwell.example",
            "Birthday": "4 June",
        },
    ),
]
