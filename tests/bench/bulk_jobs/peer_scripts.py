"""The cheapest way found for each peer to do each job: one small look, then a script in the page that does the rest.

Those scripts fetch pages and post forms themselves, which takes fewer tokens than the peers' own actions do.
"""

import re

from tests.bench.bulk_jobs.playing import call, shown

FIELDS = (
    "return [...document.querySelectorAll('[method=post] :is(input,textarea):not([type=hidden])')].map(e=>e.name)+''"
)
TABLE = """const t=[...document.querySelectorAll('table')].pop();return [t.innerText.slice(0,60),t.rows[1].innerHTML.slice(-250),
[...document.links].filter(a=>a.search&&+a.text).map(a=>a.search)+'']"""
CARDS = """return [document.querySelector('a[href*="issues/"]:not([href*=new])').outerHTML,
[...document.links].filter(a=>/next/i.test(a.text)).map(a=>a.text.trim()+a.search)+'']"""
# It relies on ARIA alone, so it needs no look first.
GRID = """const G=document.querySelector('[role=grid]'),M=new Map,g=[G,...G.querySelectorAll('*')].find(e=>e.scrollHeight>e.clientHeight+99);
for(let x=0;x<g.scrollWidth;x+=g.clientWidth-200)for(let y=0;y<g.scrollHeight;y+=g.clientHeight){g.scrollTo(x,y);
for(let n=4;n--;)await new Promise(requestAnimationFrame);for(const r of G.querySelectorAll('[role=row]')){const k=r.ariaRowIndex||r,a=M.get(k)||[];M.set(k,a);
r.querySelectorAll('[role=gridcell],[role=columnheader]').forEach((c,i)=>a[c.ariaColIndex?c.ariaColIndex-1:i]=c.innerText.trim())}}
const R=[...M.values()];"""
GET = "const get=async u=>new DOMParser().parseFromString(await(await fetch(u)).text(),'text/html');"
POST = """const f=document.querySelector('[name={0}]').form,o={{}};for(const r of R){{const d=new FormData(f);
{1}.forEach((n,i)=>d.set(n,r[i]));const x=await fetch(f.action,{{method:'POST',body:d}}),k=x.status+' '+x.redirected;
o[k]=-~o[k]}}return o"""
AS_CSV = "R.map(r=>r.map(c=>/[,\"]/.test(c)?`\"${c.replaceAll('\"','\"\"')}\"`:c)).join('\\n')"
TOTALS = """const T={};for(const l of(await(await fetch(%r)).text()).trim().split('\\n').slice(1)){
const[,c,a]=l.split(',');T[c]=(T[c]||0)+ +a}let R=Object.entries(T).map(([c,a])=>[c,a.toFixed(2)]);"""
PEEK = """const u=[...document.links].find(a=>a.text=='Download report').pathname;
return [u,(await(await fetch(u)).text()).slice(0,70)]"""
UPLOADER = """let e;while(!(e=document.querySelector('[title*=upload i]')))await new Promise(r=>setTimeout(r,200));
return e.title"""
WORKBOOK = """python3 -c "import zipfile,re,json,html
x=zipfile.ZipFile('products.xlsx').read('xl/worksheets/sheet1.xml').decode()
R=[re.findall('<[tv]>(.*?)<',html.unescape(r)) for r in x.split('<row')[1:]]
json.dump(R[1:],open('r.json','w'));print(len(R),R[:2])\""""
CSV_FILE = """python3 -c "import csv,json;R=list(csv.reader(open('faults.csv')))
json.dump(R[1:],open('r.json','w'));print(len(R),R[:2])\""""
TOTAL_COMMAND = (
    """awk -F, 'NR>1{t[$2]+=$3}END{print "Customer,Total";for(c in t)printf "%%s,%%.2f\\n",c,t[c]}' %s>totals.csv"""
)
ADD_INPUT = "document.body.insertAdjacentHTML('afterbegin','<input type=file id=F>')"


class InPage:
    """A subclass says how to run a script, to open an address, to hand a page a file, and to save rows."""

    def workbook_into_form(self, request):
        rows, fields = yield [call("shell", command=WORKBOOK), self.run(FIELDS)]
        shown(rows, "'Code', 'Name', 'Price', 'Shelf'")
        yield from self._post_file(fields, ["code", "name", "price", "shelf"], "for(r of R)r[2]=(+r[2]).toFixed(2);")

    def csv_into_issues(self, request):
        rows, fields = yield [call("shell", command=CSV_FILE), self.run(FIELDS)]
        shown(rows, "'Title', 'Details'")
        yield from self._post_file(fields, ["title", "content"])

    def paged_table(self, request):
        [look] = yield [self.run(TABLE)]
        shown(look, "CODE", "NAME", "PRICE", "field-code")
        rows = "const R=[['Code','Name','Price'],...L.map(r=>[...r.cells].slice(1).map(c=>c.innerText))];"
        yield from self.save("products.csv", GET + _listed(look) + rows)

    def paged_cards(self, request):
        [look] = yield [self.run(CARDS)]
        shown(look, "issue-title", "Next")
        rows = """const R=[['Title']];for(let d=document,n;d;d=n&&await get(n.href)){
d.querySelectorAll('.issue-title').forEach(a=>R.push([a.text]));n=[...d.links].find(a=>a.text.trim()=='Next')}"""
        yield from self.save("issues.csv", GET + rows)

    def ag_grid(self, request):
        yield from self.save("stock.csv", GRID)

    tabulator = ag_grid

    def value_from_each_page(self, request):
        first = "return [...(await get(document.querySelector('tbody tr:has([type=checkbox]) a').href)).querySelectorAll('input[value][type=text]')].map(e=>e.name)+''"
        look, fields = yield [self.run(TABLE), self.run(GET + first)]
        shown(look, "field-code")
        shown(fields, "code", "shelf")
        rows = """const R=[['Code','Shelf']];for(const r of L){const d=await get(r.querySelector('a').href);
R.push(['code','shelf'].map(n=>d.querySelector(`[name=${n}]`).value))}"""
        yield from self.save("shelves.csv", GET + _listed(look) + rows)

    def report_into_form(self, request):
        report, _, fields = yield [self.run(PEEK), self.open(request.split()[-1]), self.run(FIELDS)]
        shown(report, "Day,Customer,Amount")
        shown(fields, "name", "revenue")
        best = "R=R.sort((a,b)=>b[1]-a[1]).slice(0,20);"
        yield [self.run(_totals(report) + best + POST.format("name", ["name", "revenue"]))]

    def _post_file(self, look, names, mend=""):
        shown(look, *names)
        yield [
            *self.hand_over("r.json"),
            self.run("const R=JSON.parse(await F.files[0].text());" + mend + POST.format(names[0], names)),
        ]


class Playwright(InPage):
    def run(self, body):
        return call("browser_evaluate", function="async()=>{" + body.replace("\n", "") + "}")

    def open(self, url):
        return call("browser_navigate", url=url)

    def hand_over(self, path):
        return [self.run(ADD_INPUT), *self.upload("#F", path)]

    def upload(self, button, path):
        return [call("browser_click", target=button), call("browser_file_upload", paths=[path])]

    def save(self, path, body):
        """As a download, since `filename` would save JSON."""
        link = f"{{href:URL.createObjectURL(new Blob([{AS_CSV}])),download:'{path}'}}"
        yield [self.run(f"{body}Object.assign(document.createElement('a'),{link}).click();return R.length")]

    def report_to_another_site(self, request):
        download, rows, _, button = yield [
            call("browser_click", target="text=Download report"),
            call("shell", command="head -2 *.csv"),
            self.open(request.split()[-1]),
            self.run(UPLOADER),
        ]
        shown(download, "sales.csv")
        shown(rows, "Day,Customer,Amount")
        shown(button, "Upload Files")
        yield [
            call("shell", command=TOTAL_COMMAND % "sales.csv"),
            *self.upload('[title="Upload Files"]>>nth=0', "totals.csv"),
            call("browser_wait_for", text="totals.csv"),
        ]


class PlaywrightUnsafe(Playwright):
    """Playwright's own code is shorter than a script in the page only where files are handed over."""

    def hand_over(self, path):
        code = f"async p=>{{await p.evaluate(`{ADD_INPUT}`);await p.setInputFiles('#F','{path}')}}"
        return [call("browser_run_code_unsafe", code=code)]


def _totals(report):
    return TOTALS % re.search(r'"(/[\w/]+)"', report)[1]


def _listed(look):
    """Code that puts the rows of all the list's pages into L."""
    rows = "querySelectorAll('tr:has(.field-code)')"
    if not (pages := re.findall(r"\?p=(\d+)", look)):
        return f"const L=document.{rows};"
    return f"const L=[];for(let p=1;p<={pages[-1]};p++)L.push(...(await get('?p='+p)).{rows});"
