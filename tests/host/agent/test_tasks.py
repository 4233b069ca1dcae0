import pytest


async def test_a_task_is_made_changed_and_listed(use):
    assert await use("list_tasks") == []
    assert await use("create_task", subject="Pack") == {
        "id": "1",
        "subject": "Pack",
        "description": "",
        "status": "pending",
    }
    await use("create_task", subject="Go", description="By train")
    assert await use("update_task", task_id="2", status="in_progress", subject=None) == {
        "id": "2",
        "subject": "Go",
        "description": "By train",
        "status": "in_progress",
    }
    assert (await use("update_task", task_id="1", subject="Pack light", description="One bag"))["status"] == "pending"
    assert await use("list_tasks") == [
        {"id": "1", "subject": "Pack light", "status": "pending"},
        {"id": "2", "subject": "Go", "status": "in_progress"},
    ]


@pytest.mark.parametrize("task_id", [1, 1.0, "1", " 1"])
async def test_an_id_is_taken_as_models_send_it(use, task_id):
    await use("create_task", subject="Pack")
    assert (await use("update_task", task_id=task_id, status="Completed"))["status"] == "completed"


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("create_task", {"subject": ""}, "invalid_arguments"),
        ("create_task", {"subject": None}, "invalid_arguments"),
        ("update_task", {"task_id": "1", "status": "abandoned"}, "invalid_arguments"),
        ("update_task", {"task_id": "7"}, "not_found"),
    ],
)
async def test_a_wrong_call_changes_nothing(use, tool, arguments, code):
    await use("create_task", subject="Pack")
    assert (await use(tool, **arguments))["code"] == code
    assert await use("list_tasks") == [{"id": "1", "subject": "Pack", "status": "pending"}]
