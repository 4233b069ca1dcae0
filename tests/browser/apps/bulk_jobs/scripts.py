"""Each job with today's tools. Forms are filled and pages are opened as a person would, with no script in the page."""

import json
import re

from tests.browser.apps.bulk_jobs.playing import call, shown

TOTAL_COMMAND = (
    """awk -F, 'NR>1{t[$2]+=$3}END{print "Customer,Total";for(c in t)printf "%%s,%%.2f\\n",c,t[c]}' %s>totals.csv"""
)
FIELDS = "fields:%s.map((n,i)=>({selector:'label='+n,value:r[i]}))"


def workbook_into_form(request):
    rows, form = yield [
        call("read_table", path="products.xlsx", limit=1),
        _look(request, selector="form:has([type=text])"),
    ]
    shown(rows, '["Code","Name","Price","Shelf"]')
    shown(form, "Code", "Name", "Price", "Shelf")
    yield from _add_each(
        "(await tools.read_table({path:'products.xlsx'})).rows", ["Code", "Name", "Price", "Shelf"], form
    )


def csv_into_issues(request):
    rows, form = yield [call("read_table", path="faults.csv", limit=1), _look(request, selector="form[method=post]")]
    shown(rows, '["Title","Details"]')
    shown(form, "Title", "Leave a comment", "Create Issue")
    tab = json.loads(form)
    [outcome] = yield [
        _run(f"""let n=0;for(const r of(await tools.read_table({{path:'faults.csv'}})).rows){{
await tools.open_tab({{url:'{tab["url"]}',tab_id:{tab["tab_id"]}}});
await tools.fill_form({{{FIELDS % ["Title", "Leave a comment"]},submit:'text=Create Issue'}});
await tools.wait_for({{text:'Create Issue',gone:true}});n++}}return n""")
    ]
    assert json.loads(outcome).get("result") == json.loads(rows)["row_count"], outcome


def paged_table(request):
    yield from _save_pages("products.csv")


def paged_cards(request):
    yield from _save_pages("issues.csv")


def ag_grid(request):
    [saved] = yield [call("read_table", save_to="stock.csv", limit=1)]
    shown(saved, '"complete":true')


tabulator = ag_grid


def value_from_each_page(request):
    [look] = yield [
        _run("""const t=await tools.read_table({limit:1,include_links:true}),
{id}=await tools.open_tab({url:t.rows[0].find(c=>/^http/.test(c))});
return[t,await tools.get_tab_content({tab_id:id,find:'shelf'})]""")
    ]
    listed, page = json.loads(look)["result"]
    assert listed["columns"][:2] == ["Code", "Code URL"]
    shown(page["content"], 'textbox "Shelf:" = "')
    turning = "" if listed["complete"] else f",next:'{re.search('perhaps (.*?])', listed['warning'])[1]}'"
    [saved] = yield [
        _run(f"""const rows=[],tab_id={page["tab_id"]};
for(const[c,url]of(await tools.read_table({{tab_id:{_tab(request)},include_links:true{turning}}})).rows){{
await tools.open_tab({{url,tab_id}});rows.push([c,(await tools.get_tab_content({{tab_id}})).content.match(/Shelf:" = "(.*?)"/)[1]])}}
return tools.write_table({{path:'shelves.csv',columns:['Code','Shelf'],rows}})""")
    ]
    shown(saved, "row_count")


def report_to_another_site(request):
    path, button = yield from _download_and_open(request, "await tools.wait_for({text:'Upload'});", "find:'upload'")
    target = re.search(r'"Upload Files" \{(.*?)\}', button)[1]
    *_, seen = yield [
        call("shell", command=TOTAL_COMMAND % path),
        call("upload_file", selector=target, path="totals.csv"),
        call("wait_for", text="totals.csv"),
    ]
    assert "error" not in json.loads(seen), seen


def report_into_form(request):
    path, form = yield from _download_and_open(request, "", "selector:'form:has([type=text])'")
    shown(form, "Name", "Revenue")
    best = "(await tools.read_table({path:'totals.csv'})).rows.sort((a,b)=>b[1]-a[1]).slice(0,20)"
    yield from _add_each(best, ["Name", "Revenue"], form, call("shell", command=TOTAL_COMMAND % path))


def _run(code):
    return call("run_tools", code=code.replace("\n", ""))


def _tab(request):
    return int(re.search(r'Current tab: \{"id":(\d+)', request)[1])


def _look(request, **part):
    return call("get_tab_content", tab_id=_tab(request), **part)


def _add_each(rows, labels, form, *first):
    """The loop counts the rows after which the page speaks of success."""
    shown(form, "Save and add another")
    code = f"""let n=0;for(const r of {rows})
n+=/success/.test((await tools.fill_form({{{FIELDS % labels},submit:'text=Save and add another'}})).changes);return n"""
    *_, outcome = yield [*first, _run(code)]
    assert json.loads(outcome).get("result"), outcome


def _save_pages(path):
    [first] = yield [call("read_table", limit=1)]
    [saved] = yield [call("read_table", next=re.search("perhaps (.*?])", first)[1], save_to=path, limit=0)]
    shown(saved, '"complete":true')


def _download_and_open(request, waiting, part):
    """Gives the report's path, and a part of the page at the request's last word."""
    [result] = yield [
        _run(f"""const[{{path}}]=(await tools.click({{selector:'text=Download report'}})).downloads,
{{id}}=await tools.open_tab({{url:'{request.split()[-1]}'}});{waiting}
return[path,await tools.read_table({{path,limit:1}}),(await tools.get_tab_content({{tab_id:id,{part}}})).content]""")
    ]
    shown(result, '["Day","Customer","Amount"]')
    path, _, content = json.loads(result)["result"]
    return path, content
