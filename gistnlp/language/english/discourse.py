"""How English sentences refer to each other."""

import re

from gistnlp.language.rules import AnswerKind, DiscourseRules, word_set
from gistnlp.patterns import deferred

DISCOURSE_RULES = DiscourseRules(
    fillers=word_set("um umm uh uhh uhm er erm hm hmm hmmm mm mmm mhm huh ah oh yeah yep yup ok okay kay alright"),
    pronoun=deferred(r"(?:It|They|He|She|Its|Their|That|These|Those)\b"),
    connective=deferred(
        r"\W{0,3}(?:This (?:is|was|has|means|makes|will|can)|Such|However|But|Yet|Instead|Otherwise|Therefore|Thus"
        r"|Hence|Nevertheless|Conversely|As a result|In (?:contrast|that case)|For (?:this|that) reason|Yes"
        r"|No(?=[,.!]))\b"
    ),
    qualification=deferred(
        r"\W{0,3}(?:unless|except|provided|only if|but (?:not|only)|as long as|however)\b", re.IGNORECASE
    ),
    correction=deferred(
        r"^\W{0,3}(?:(?:cancel|scratch|ignore|forget|disregard) (?:that|this|it)\b|correction\b|actually,"
        r"|on second thought"
        r"|(?:that|this|it)(?:'s| is| was)? (?:no longer|wrong|false|not true|(?:has |all )?changed)\b)"
        r"|\bthe (?:opposite|reverse) (?:is|was|turn|seem|appear|prove|ha)|\binstead[.!]",
        re.IGNORECASE,
    ),
    announces_the_point=deferred(
        r"(?=[TtOoWwIi])\b(?:(?i:(?:this|our)\s+(?:paper|work|study|article|report|document|proposal|guide)"
        r"|we\s+(?:propose|present|introduce|show|find|found|conclude|recommend|decided)"
        r"|in\s+(?:summary|conclusion|short))|[Tt]his\s+[A-Z]{3})\b"  # `This RFC`.
    ),
    announces_a_list=deferred(
        r"\b(?:following|follows|below|these|not|never|none|avoid|don['’]?ts|prohibited|forbidden|exclu\w+|\w+n['’]t)\b"
        r"(?:[^.!?]|[.!?]\S)*+[.!?]?$|^\W*no\b[^.!?]*+$",
        re.IGNORECASE,
    ),
    opens_conditions=deferred(
        r"\b(?:(?:if|unless|except|when|whenever|where|provided|long as)\b[^,]*+$|all of|conditions?\b"
        r"|requirements?\b)",
        re.IGNORECASE,
    ),
    asks_about_trouble=word_set("""
        error fail failur wrong caus problem except crash broke break broken fatal abort unsuccess fix red troubl
    """),
    names_a_run=word_set("build job run ci test pass need log line occur happen root went pipelin show messag main"),
    answer_kinds=tuple(
        AnswerKind(deferred(question, re.IGNORECASE), answers)
        for question, answers in {
            r"\bhow (?:many|much|long|old|far|big|large|often|high)\b|\b(?:percent|percentage|cost|price)\b": (
                "two three ten hundred thousand million percent dollars miles hours"
            ),
            r"^when\b|\bwhen (?:is|was|did|does|do|will|are|were)\b|\b(?:what|which) (?:year|date|day|time|month)\b": (
                "january april july october monday friday year week century morning"
            ),
            r"^who\b|\bwho(?:m|se| is| was)\b": "john mary smith david james mr president author",
            r"\bwhere\b|\b(?:what|which) (?:city|country|place)\b": "city town north street london region located",
            r"\bwhy\b|\breason\b": "reason cause due result order purpose",
            r"\bhow\b": "",
            r"^(?:is|are|was|were|do|does|did|can|could|will|would|should|has|have)\b": "",
        }.items()
    ),
)
