"""The tuning half of the forms."""

from tests.bench.task_sets.form_specs import COUNTRIES, Field, Form

FORMS = [
    Form(
        name="contact",
        site="Harbour Insurance",
        title="Contact us",
        layout="for",
        buttons="Send message, Reset",
        request="Send them a message saying \"My renewal letter shows the wrong address\". It's about billing. I'm "
        "Maria Lindqvist, maria.l@example.com.",
        fields=[
            Field("text", "Full name *", "Maria Lindqvist"),
            Field("email", "Email address *", "maria.l@example.com"),
            Field("tel", "Phone"),
            Field("select", "Topic *", "Billing", "General enquiry, Billing, Claims, Complaint"),
            Field("textarea", "Message *", "My renewal letter shows the wrong address"),
        ],
    ),
    Form(
        name="table",
        site="Trattoria Sole",
        title="Book a table",
        layout="wrapping",
        buttons="Cancel, Book now",
        request="Book us a table outside for 4 on 3 March 2027 at 19:30, under the name Daniel Okafor. They can reach"
        " me on 07700 900123.",
        fields=[
            Field("text", "Name *", "Daniel Okafor"),
            Field("tel", "Telephone *", "07700 900123"),
            Field("date", "Date *", "2027-03-03"),
            Field("select", "Time *", "19:30", "18:00, 18:30, 19:00, 19:30, 20:00, 20:30"),
            Field("number", "Guests *", "4"),
            Field("radio", "Seating", "Outside", "Inside, Outside, Bar"),
            Field("textarea", "Special requests"),
        ],
    ),
    Form(
        name="delivery",
        site="Paper & Pine",
        title="Delivery details",
        layout="placeholder",
        buttons="Back, Save address",
        request="Please fill this in and submit it: it goes to 14 Rua das Flores in Porto, Portugal, postcode "
        "4050-262, for Ines Carvalho. I want express shipping.",
        fields=[
            Field("text", "First name *", "Ines"),
            Field("text", "Last name *", "Carvalho"),
            Field("text", "Company"),
            Field("text", "Street address *", "14 Rua das Flores"),
            Field("text", "City *", "Porto"),
            Field("text", "Postal code *", "4050-262"),
            Field("select", "Country *", "Portugal", COUNTRIES),
            Field("radio", "Shipping method *", "Express", "Standard, Express, Collect in store"),
        ],
    ),
    Form(
        name="conference",
        site="DataDays",
        title="Register for the conference",
        layout="table",
        buttons="Register, Clear",
        request="Register me with a student ticket. I'm vegetarian, I study at Leiden University and my email is "
        "p.devries@example.org. The name is Pieter de Vries. I accept the code of conduct.",
        fields=[
            Field("text", "Name *", "Pieter de Vries"),
            Field("email", "E-mail *", "p.devries@example.org"),
            Field("text", "Organisation", "Leiden University"),
            Field("text", "Job title"),
            Field("radio", "Ticket *", "Student", "Regular, Student, Speaker"),
            Field("select", "Meal preference", "Vegetarian", "No preference, Vegetarian, Vegan, Halal, Gluten-free"),
            Field("checkbox", "I accept the code of conduct *", want=True),
            Field("checkbox", "Share my details with sponsors"),
        ],
    ),
    Form(
        name="job",
        site="Northwind Logistics",
        title="Apply for a job",
        layout="for",
        buttons="Submit application, Cancel",
        request="I'd like to apply for the warehouse supervisor job. I have 6 years of experience, could start on 15 "
        "February 2027 and am willing to relocate. I'm Aisha Rahman, phone +44 20 7946 0958, "
        "aisha.rahman@example.net. Send it off.",
        fields=[
            Field("text", "Given name *", "Aisha"),
            Field("text", "Family name *", "Rahman"),
            Field("email", "Email *", "aisha.rahman@example.net"),
            Field("tel", "Mobile number *", "+44 20 7946 0958"),
            Field(
                "select",
                "Position *",
                "Warehouse supervisor",
                "Driver, Warehouse operative, Warehouse supervisor, Planner, Accountant",
            ),
            Field("number", "Years of experience", "6"),
            Field("date", "Earliest start date", "2027-02-15"),
            Field("radio", "Are you willing to relocate? *", "Yes", "Yes, No"),
            Field("url", "LinkedIn profile"),
            Field("textarea", "Cover note"),
        ],
    ),
    Form(
        name="return",
        site="Stride Shoes",
        title="Return an item",
        layout="wrapping",
        buttons="Request return, Reset",
        request="The shoes from order SS-48213 are too small, so I want to exchange them. I ordered with "
        "tom.becker@example.com, and it's 1 pair. Submit the return for me.",
        fields=[
            Field("text", "Order number *", "SS-48213"),
            Field("email", "Email used for the order *", "tom.becker@example.com"),
            Field("number", "Quantity *", "1"),
            Field("select", "Reason *", "Too small", "Damaged, Too large, Too small, Wrong item, Changed my mind"),
            Field("radio", "What would you like? *", "Exchange", "Refund, Exchange, Store credit"),
            Field("textarea", "Comments"),
        ],
    ),
    Form(
        name="hotel",
        site="Hotel Aurora",
        title="Reservation request",
        layout="table",
        buttons="Reset, Send request",
        request="Ask for a double room with breakfast and parking for 2 adults, leaving on 12 June 2027 and arriving "
        "on 9 June 2027. The guest is Kenji Watanabe from Japan, kenji.w@example.com.",
        fields=[
            Field("text", "Guest name *", "Kenji Watanabe"),
            Field("email", "Email *", "kenji.w@example.com"),
            Field("select", "Country of residence", "Japan", COUNTRIES),
            Field("date", "Check-in *", "2027-06-09"),
            Field("date", "Check-out *", "2027-06-12"),
            Field("number", "Adults *", "2"),
            Field("number", "Children"),
            Field("select", "Room type *", "Double", "Single, Double, Twin, Suite"),
            Field("checkboxes", "Extras", "Breakfast, Parking", "Breakfast, Parking, Airport transfer, Late check-out"),
        ],
    ),
    Form(
        name="quote",
        site="BrightSolar",
        title="Get a free quote",
        layout="placeholder",
        buttons="Get my quote, Clear",
        request="get me a quote for a battery, we live in a bungalow at postcode LS6 2QT. they should call rather "
        "than email, 0113 496 0123, ask for Grace Holloway",
        fields=[
            Field("text", "Your name *", "Grace Holloway"),
            Field("tel", "Phone number *", "0113 496 0123"),
            Field("email", "Email"),
            Field("text", "Postcode *", "LS6 2QT"),
            Field("select", "Property type *", "Bungalow", "Detached house, Terraced house, Bungalow, Flat"),
            Field("checkboxes", "I am interested in", "Battery", "Solar panels, Battery, Car charger"),
            Field("radio", "Contact me by", "Phone", "Email, Phone"),
        ],
    ),
    Form(
        name="support",
        site="Cloudnest",
        title="Open a support ticket",
        layout="for",
        buttons="Cancel, Create ticket",
        request='Open a high priority ticket about Storage with the subject "Uploads time out" and the description '
        '"Files over 2 GB fail after ten minutes". Replies go to ops@example.org, and I\'d like a copy of the '
        "ticket.",
        fields=[
            Field("email", "Contact email *", "ops@example.org"),
            Field("text", "Account ID"),
            Field("select", "Product *", "Storage", "Compute, Databases, Networking, Storage, Billing"),
            Field("radio", "Priority *", "High", "Low, Normal, High"),
            Field("text", "Subject *", "Uploads time out"),
            Field("textarea", "Description *", "Files over 2 GB fail after ten minutes"),
            Field("checkbox", "Send me a copy of this ticket", want=True),
        ],
    ),
    Form(
        name="library",
        site="Millbrook Libraries",
        title="Join the library",
        layout="wrapping",
        buttons="Join, Reset",
        request="Sign my son up at the Riverside branch. He was born on 21 November 2012 and is called Leo Fontaine. "
        "Use my email, c.fontaine@example.com. We agree to the rules but don't want the events mailing.",
        fields=[
            Field("text", "First name *", "Leo"),
            Field("text", "Middle name"),
            Field("text", "Surname *", "Fontaine"),
            Field("date", "Date of birth *", "2012-11-21"),
            Field("email", "Email *", "c.fontaine@example.com"),
            Field("select", "Home branch *", "Riverside", "Central, Eastgate, Hillview, Riverside, Westfield"),
            Field("checkbox", "Email me about events"),
            Field("checkbox", "I agree to the library rules *", want=True),
        ],
    ),
]
